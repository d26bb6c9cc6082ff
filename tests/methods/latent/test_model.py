import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import torch

from restyle.core.errors import RestyleError
from restyle.core.params import Params, overlay, read_yaml
from restyle.data.corpus import rewrite_examples
from restyle.methods.latent.model import LatentEditor, LatentModel, remembering
from restyle.methods.latent.retrieval import embed_corpus, find_pairs, open_embeddings
from restyle.methods.latent.settings import LatentSettings
from restyle.methods.latent.steps import choose, finish_latent, measure_points
from restyle.methods.latent.training import train_autoencoder
from restyle.nn.devices import CPU
from restyle.nn.loop import Session, learning_rate
from restyle.nn.selection import DevSelection
from support import PARAMS, ROOT, latent_settings, run

MARKS = {"calm": "quietly", "loud": "loudly", "fast": "quickly"}
STORED = ROOT / "tests/store/formats/v2/latent"
PAPER = Params(overlay(PARAMS, read_yaml(ROOT / "profiles/paper.yaml")))


def test_a_saved_model_transfers_between_three_styles(toy_model, tmp_path):
    toy_model.save(tmp_path / "model")
    model = LatentModel.load(tmp_path / "model")
    for to, mark in MARKS.items():
        output, blank = model.transfer(["The dog sang quietly.", " "], to)
        assert [output, blank] == [*toy_model.transfer(["the dog sang quietly ."], to), ""]
        assert output.endswith(f" {mark} .")
    assert model.transfer([], "loud") == []


def test_each_strength_gives_its_point_of_the_dev_curve(toy, toy_model, toy_selector):
    accuracies = []
    for strength in toy_model.tuning.strengths():
        outputs = [toy_model.transfer([example.source], example.to, strength)[0] for example in toy.dev_examples]
        accuracies.append(100 * sum(toy_selector.hits(outputs, [example.to for example in toy.dev_examples])) / 6)
    assert accuracies == [point.acc for point in toy_model.tuning.curve] == sorted(accuracies)
    assert (accuracies[0], accuracies[-1]) == (0, 100)


def test_each_confidence_is_tried_on_dev_and_a_point_keeps_its_own(toy, toy_model, toy_selector, tmp_path):
    editing = {"stop": "latent", "confidence": 1e-30, "other_confidences": [0.999], "rates": [0.3], "steps": [18]}
    settings = latent_settings(classifier=toy_model.settings.classifier.model_dump(), editing=editing)
    editor = LatentEditor(settings, toy_model.editor.autoencoder, toy_model.editor.classifier)
    points = measure_points(editor, DevSelection(toy_selector, toy.dev_examples, settings.selection))
    assert [(point.confidence, point.acc > 50) for point in points] == [(1e-30, False), (1e-30, False), (0.999, True)]
    LatentModel(editor, choose(points, 90)).save(tmp_path / "model")
    model = LatentModel.load(tmp_path / "model")
    unedited, edited = model.rewrite_along_curve(toy.dev_examples)
    assert unedited != edited == rewrite_examples(toy.dev_examples, model.transfer)


def test_transfer_works_in_chunks_and_under_inference_mode(toy, toy_model, monkeypatch):
    expected = toy_model.transfer(toy.train["calm"], "fast")
    monkeypatch.setattr("restyle.methods.latent.model._BATCH", 4)
    with torch.inference_mode():
        assert toy_model.transfer(toy.train["calm"], "fast") == expected


@pytest.mark.parametrize(
    ("to", "strength", "message"),
    [("sad", None, "Unknown style 'sad'"), ("loud", 1.5, "from 0 to 1"), ("loud", float("nan"), "from 0 to 1")],
)
def test_bad_arguments_are_named(to, strength, message):
    with pytest.raises(RestyleError, match=message):
        LatentModel.load(STORED).transfer(["the cat ran ."], to, strength)


def test_one_call_trains_a_model_that_depends_on_its_seed_alone(toy, toy_selector, bag_of_words, tmp_path):
    settings = latent_settings(
        autoencoder={"contrastive": True, "train": {"steps": 5}},
        classifier={"kind": "siamese", "siamese": {"train": {"steps": 5}}},
        editing={"rates": [0.1], "steps": [2]},
    )
    weights = []
    for number, seed in enumerate((1, 1, 2)):
        session = Session(CPU, tmp_path / f"{number}.pt", checkpoint_seconds=0)
        model = train_latent(toy, settings, selector=toy_selector, seed=seed, session=session, encoder=bag_of_words)
        model.save(tmp_path / "model")
        weights.append((tmp_path / "model/weights.safetensors").read_bytes())
    assert weights[0] == weights[1] != weights[2]


def test_the_paper_profile_has_the_papers_values():
    settings = PAPER.variant(LatentSettings, "latent-c-s", "yelp")
    network, contrast, siamese = (
        settings.autoencoder.network,
        settings.autoencoder.contrast,
        settings.classifier.siamese,
    )
    assert (network.width, network.latent_size, network.encoder_layers, network.decoder_layers) == (256, 256, 2, 2)
    assert (network.position_gates, settings.autoencoder.noise, settings.editing.optimizer) == (0, 0, "adam")
    assert (contrast.weight, contrast.temperature, siamese.temperature) == (0.3, 0.1, 0.1)
    assert (siamese.positives, siamese.negatives) == (10, 10)
    for step in (1, 500, 2000, 2001, 50_000):
        noam = 256**-0.5 * min(step**-0.5, step * 2000**-1.5)
        assert learning_rate(settings.autoencoder.train, step - 1) == pytest.approx(noam, rel=0.01)


@pytest.mark.parametrize("variant", ["latent", "latent-c-s"])
def test_the_paper_profile_runs_a_few_steps(toy, toy_selector, bag_of_words, variant):
    short = {"train": {"steps": 2}}
    changes = {"autoencoder": short, "classifier": {"mlp": short, "siamese": short}, "editing": {"rates": [0.2]}}
    settings = LatentSettings(**overlay(PAPER.variant(LatentSettings, variant, "yelp").model_dump(), changes))
    model = train_latent(toy, settings, selector=toy_selector, seed=1, session=Session(CPU), encoder=bag_of_words)
    (_, start), (_, end) = model.editor.path([["the", "cat"]], 1, 0.01, [0, 2], stop=False)
    assert end.shape == (1, 256)
    assert model.editor.classifier.editing_losses(end, 1) < model.editor.classifier.editing_losses(start, 1)


def test_the_training_code_imports_without_the_pipelines_libraries():
    blocked = "import sys; sys.modules.update(dict.fromkeys(['faiss', 'dvc', 'kenlm', 'sentence_transformers']))"
    assert run(sys.executable, "-c", f"{blocked}; import restyle.methods.latent.steps").stderr == ""


def test_a_remembering_editor_gives_the_same_rewrites_and_decodes_a_latent_once(toy, toy_model, monkeypatch):
    examples, ways = toy.dev_examples[:30], [(0.1, 2), (0.1, 9), (0.3, 9)]
    editor = remembering(toy_model.editor)
    assert editor.rewrite_at(examples, ways) == (expected := toy_model.editor.rewrite_at(examples, ways))

    for name in ("encode", "decode"):
        monkeypatch.setattr(editor.autoencoder.network, name, None)
    assert editor.rewrite_at(examples, ways) == expected


def train_latent(corpus, settings, *, selector, seed, session, encoder):
    """Run all of a variant's steps. The session's checkpoint is the auto-encoder's."""
    pairs = []
    if settings.autoencoder.contrastive:
        with TemporaryDirectory() as folder:
            embed_corpus(corpus, settings.retrieval.embedding, encoder, path := Path(folder, "embeddings"))
            pairs = find_pairs(open_embeddings(path, corpus.info.styles), settings.retrieval.pairs).pairs
    autoencoder, _ = train_autoencoder(corpus, settings.autoencoder, seed=seed, session=session, pairs=pairs)
    return finish_latent(corpus, settings, autoencoder, selector=selector, seed=seed, session=Session(CPU)).model
