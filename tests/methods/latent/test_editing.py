from itertools import islice

import pytest
import torch

from restyle.methods.latent.analyses import Cases, count_cases
from restyle.methods.latent.editing import adam_path, edit_latents, fgim_path, gradient_of, steady_path
from restyle.methods.latent.model import LatentEditor, Point
from restyle.methods.latent.settings import FgimSettings, RobustnessSettings
from restyle.methods.latent.steps import choose
from support import latent_settings


def editor_with(model, **editing):
    return LatentEditor(latent_settings(editing=editing), model.editor.autoencoder, model.editor.classifier)


def test_eq_15_with_adam_by_hand():
    start = torch.tensor([[1.0, -2]])
    first, second = islice(adam_path(start, lambda latents: latents.clone(), 0.5), 2)
    assert first[0].tolist() == pytest.approx([0.5, -1.5])
    mean, square = (0.09 * 1 + 0.1 * 0.5) / 0.19, (0.000999 * 1 + 0.001 * 0.25) / 0.001999
    assert second[0, 0].item() == pytest.approx(0.5 - 0.5 * mean / square**0.5, abs=1e-5)
    assert start.tolist() == [[1, -2]]


def test_eq_3_with_fgim_restarts_for_each_weight_and_decays():
    path = fgim_path(torch.ones(1, 1), lambda latents: latents, 0.1, FgimSettings(weights=[2, 4], steps=2, decay=0.5))
    assert [latents.item() for latents in path] == pytest.approx([0.8, 0.8 * 0.9, 0.6, 0.6 * 0.8])


def test_a_steady_step_has_one_size_however_small_the_gradient():
    gradient = torch.tensor([[3.0, 0, -4, 0], [3e-30, 0, -4e-30, 0], [0, 0, 0, 0]])
    _, second = islice(steady_path(torch.zeros(3, 4), lambda _: gradient, 0.25), 2)
    torch.testing.assert_close(second, torch.tensor([[-0.6, 0, 0.8, 0], [-0.6, 0, 0.8, 0], [0, 0, 0, 0]]))


def test_a_rows_gradient_does_not_shrink_in_a_batch():
    assert gradient_of(lambda z: z.square().sum(1), torch.ones(5, 1)).flatten().tolist() == [2] * 5


@pytest.mark.parametrize(("optimizer", "last"), [("adam", 4), ("fgim", 6), ("steady", 4)])
def test_each_row_stops_on_its_own(optimizer, last):
    fgim = {"weights": [1.0], "steps": 3, "decay": 1.0}
    settings = latent_settings(editing={"optimizer": optimizer, "fgim": fgim}).editing
    start = torch.tensor([[-3.0], [1.5], [9]])
    path = list(islice(edit_latents(start, lambda z: z[:, 0], lambda z, _: z[:, 0] < 0, settings, 1), 6))
    assert path[1].flatten().tolist() == pytest.approx([-3, 0.5, 8], abs=1e-4)
    assert path[5].flatten().tolist() == pytest.approx([-3, -0.5, last], abs=1e-4)


@pytest.mark.parametrize("stop", ["latent", "output", "never"])
@pytest.mark.parametrize("optimizer", ["adam", "fgim", "steady"])
def test_a_sentences_result_does_not_depend_on_its_batch(toy_model, optimizer, stop):
    editor = editor_with(toy_model, optimizer=optimizer, stop=stop)
    texts = ["the cat ran quietly .", "the old man ate quickly .", "the dog sang loudly .", "", "zed ran"]

    def latents(texts):
        return dict(editor.path([text.split() for text in texts], 1, 0.1, [6]))[6]

    assert torch.allclose(latents(texts), torch.cat([latents([text]) for text in texts]), atol=1e-3)
    assert editor.rewrite(texts, "loud", 0.1, [6])[6] == [editor.rewrite([t], "loud", 0.1, [6])[6][0] for t in texts]


def test_stopping_on_the_output_does_not_settle_for_a_fooled_classifier(toy, toy_model):
    turned = {}
    for stop in ("latent", "output"):
        outputs = editor_with(toy_model, stop=stop, confidence=0.4).rewrite(toy.train["calm"], "loud", 0.03, [150])[150]
        turned[stop] = sum("loudly" in output for output in outputs)
    assert turned["latent"] < turned["output"] == 9


def test_one_path_gives_what_each_limit_gives_alone(toy, toy_model):
    editor, ways = toy_model.editor, [(0.3, 9), (0.3, 1), (0.0, 0)]
    together = editor.rewrite_at(toy.dev_examples, ways)
    for rate, limit in ways:
        alone = [editor.rewrite([example.source], example.to, rate, [limit])[limit][0] for example in toy.dev_examples]
        assert together[rate, limit] == alone
    assert together[0.3, 9] != together[0.0, 0]


def test_the_curve_is_the_front_and_the_default_just_reaches_the_wanted_accuracy():
    figures = [(3, 90), (95, 20), (50, 60), (88, 30), (91, 35), (2, 89), (50, 55)]
    points = [Point(rate=0.1, steps=steps, acc=acc, self_bleu=bleu) for steps, (acc, bleu) in enumerate(figures)]
    tuning = choose(points, 90)
    assert [tuning.point(strength).acc for strength in tuning.strengths()] == [3, 50, 91, 95]
    assert tuning.point() == points[4]
    assert tuning.point(0.3) == points[2]
    assert choose(points, 99).point() == points[1]
    assert choose([points[0], points[5]], 90).point(1) == points[0]


def test_eq_16_and_both_readings_of_change():
    assert Cases(keep=6, attack=2, text_only=5, both=7).rates() == {"suc": 75, "label_change": 45, "text_change": 60}
    assert Cases(keep=0, attack=0, text_only=1, both=1).rates()["suc"] is None


def test_each_edit_is_counted_in_its_case(toy, toy_model, monkeypatch):
    editor, examples = toy_model.editor, toy.dev_examples
    settings = RobustnessSettings(rate=0.05, steps=[1, 100])
    assert count_cases(editor, examples, settings) == {1: (6, 0, 0, 0), 100: (0, 0, 0, 6)}
    monkeypatch.setattr(editor.autoencoder, "decode", lambda _, sources: sources)
    assert count_cases(editor, examples, settings)[100] == Cases(keep=0, attack=6, text_only=0, both=0)
