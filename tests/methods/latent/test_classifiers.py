import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from restyle.methods.latent.editing import build_classifier
from restyle.methods.latent.training import ClassifierTask, draw_comparisons
from restyle.nn.loop import update
from support import latent_settings


def siamese_for(size, styles, **changes):
    torch.manual_seed(0)
    return build_classifier(
        latent_settings(classifier={"kind": "siamese", "siamese": changes}).classifier, size, styles
    )


def test_eq_11_applies_the_predictor_to_the_unknown_side_alone():
    classifier = siamese_for(2, 2)
    classifier.extractor, classifier.predictor = nn.ReLU(), nn.Linear(2, 2, bias=False)
    classifier.predictor.weight.data = torch.tensor([[0.0, 1], [1, 0]])
    # f and h take z to (0, 2), and f takes the references to (3, 4) and (1, 0).
    similarities = classifier.similarities(torch.tensor([[2.0, -7]]), torch.tensor([[[3.0, 4]], [[1, -1]]]))
    assert similarities.flatten().tolist() == pytest.approx([0.8, 0])


def test_no_gradient_reaches_the_reference_side():
    classifier = siamese_for(4, 2).eval()
    latents, references = torch.randn(3, 4, requires_grad=True), torch.randn(2, 5, 4, requires_grad=True)
    classifier.similarities(latents, references).sum().backward()
    assert references.grad is None
    assert latents.grad.abs().sum() > 0

    # With the unknown side cut off from the extractor, the references are the only way left to its weights.
    classifier.zero_grad()
    classifier.predictor.register_forward_pre_hook(lambda _, inputs: inputs[0].detach())
    classifier.similarities(latents, references).sum().backward()
    assert all(weight.grad is None for weight in classifier.extractor.parameters())


def test_eq_14_and_the_label_with_three_styles():
    classifier = siamese_for(2, 3, positives=2, negatives=3, temperature=0.5)
    classifier.extractor = classifier.predictor = nn.Identity()
    cosines = torch.tensor([[0.1, 0.2, 0.9], [0.3, 0.4, 0.8], [-0.5, 0.6, 0.5]])
    classifier.references = torch.stack([cosines, (1 - cosines**2).sqrt()], dim=-1)
    latents = torch.tensor([[1.0, 0]])
    assert classifier.editing_losses(latents, 1).item() == pytest.approx(-(0.3 + 0.4) + (0.1 - 0.5 + 0.2))
    assert classifier(latents)[0].tolist() == pytest.approx([0.8, 1.0, 0.4])


@given(st.integers(2, 4), st.integers(0, 99))
def test_positives_have_the_rows_style_and_negatives_every_other(count, seed):
    torch.manual_seed(seed)
    styles = torch.arange(count)
    similarities = (10 * styles[:, None] + torch.arange(3)).expand(count, count, 3)
    positive, negative = draw_comparisons(similarities, styles, 200, 300)
    assert (positive.shape[1], negative.shape[1]) == (200, 300)
    for style in range(count):
        own = set(similarities[0, style].tolist())
        assert set(positive[style].tolist()) == own
        assert set(negative[style].tolist()) == set(similarities.flatten().tolist()) - own


@pytest.mark.parametrize("kind", ["mlp", "siamese"])
def test_a_step_reads_nothing_back_from_the_device(kind):
    settings, latents = latent_settings(classifier={"kind": kind}).classifier, [torch.empty(9, 4, device="meta")] * 3
    task = ClassifierTask(build_classifier(settings, 4, 3).to("meta"), settings, latents, latents)
    logged = update(task, torch.optim.SGD(task.network.parameters()), task.train, 0)
    assert {value.device.type for value in logged.values()} == {"meta"}


def test_a_trained_classifier_tells_three_styles(toy, toy_model):
    editor = toy_model.editor
    for style, sentences in enumerate(toy.words()):
        assert editor.classifier(editor.autoencoder.encode(sentences)).argmax(1).tolist() == [style] * 9
