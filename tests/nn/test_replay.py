import copy
from itertools import chain

import pytest
import torch

from restyle.core.vocabulary import Vocabulary
from restyle.methods.latent.autoencoder import Autoencoder
from restyle.methods.latent.training import AutoencoderTask
from restyle.methods.nar.model import NarModel
from restyle.methods.nar.training import NarTask
from restyle.nn.classifier import Classifier
from restyle.nn.devices import CPU, reseed
from restyle.nn.loop import update, updater
from restyle.nn.replay import widen
from support import DEMO, classifier_settings, distill, latent_settings, nar_settings, three_style_corpus

CORPUS = three_style_corpus()
VOCABULARY = Vocabulary.build(chain(*CORPUS.words()), nar_settings().vocabulary)
NAR = [name for name, variant in DEMO["variants"].items() if variant["method"] == "nar"]


def task_for(variant, device):
    torch.manual_seed(0)
    train = {"steps": 150, "batch_size": 3}
    if variant.startswith("latent"):
        settings = latent_settings(autoencoder={"contrastive": variant == "latent-c", "train": train}).autoencoder
        autoencoder = Autoencoder(CORPUS.info, settings, VOCABULARY)
        autoencoder.network.to(device)
        return AutoencoderTask(
            autoencoder, CORPUS, list(zip(CORPUS.train["calm"], CORPUS.train["loud"], strict=True)), 0
        )
    switches = {switch: True for switch, value in DEMO["variants"][variant].items() if value is True}
    model = NarModel(CORPUS.info, nar_settings(**switches, train=train), VOCABULARY)
    guide = Classifier(CORPUS.info, classifier_settings(), VOCABULARY)
    model.network.to(device)
    guide.network.to(device)
    return NarTask(model, CORPUS, guide, guide, 0, distill(CORPUS, lambda texts, _: texts))


@pytest.mark.parametrize("variant", ["nar-kd", "latent-c"])
def test_the_padding_that_a_replay_adds_changes_no_loss(variant):
    task = task_for(variant, CPU)
    task.network.eval()
    inputs = task.inputs(5)
    assert widen(inputs)[1].shape[1] > inputs[1].shape[1]
    torch.testing.assert_close(task.losses_of(*widen(inputs)), task.losses_of(*inputs))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("variant", [*NAR, "latent", "latent-c"])
def test_a_replayed_step_has_the_losses_and_gradients_of_an_ordinary_one(variant, monkeypatch):
    device, replays, replay = torch.device("cuda"), [], torch.cuda.CUDAGraph.replay
    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda graph: replays.append(replay(graph)))
    task, twin = task_for(variant, device), task_for(variant, device)
    twin.losses = lambda step: twin.losses_of(*widen(twin.inputs(step)))
    settings = task.settings.train
    advance = updater(task, torch.optim.Adam(task.network.parameters()), settings, cuda_graphs=True)
    for step in range(settings.steps):
        twin.network.load_state_dict(copy.deepcopy(task.network.state_dict()))
        reseed(device, step)
        logged = advance(step)
        reseed(device, step)
        expected = update(twin, torch.optim.SGD(twin.network.parameters()), settings, step)
        torch.testing.assert_close(logged, expected, rtol=1e-2, atol=1e-3)
        for ours, theirs in zip(task.network.parameters(), twin.network.parameters(), strict=True):
            torch.testing.assert_close(ours.grad, theirs.grad, rtol=1e-2, atol=1e-3)
    assert len(replays) > settings.steps / 2
