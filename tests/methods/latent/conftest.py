import zlib

import numpy as np
import pytest

from restyle.core.params import overlay
from restyle.methods.latent.steps import finish_latent
from restyle.methods.latent.training import train_autoencoder
from restyle.nn.classifier import train_classifier
from restyle.nn.devices import CPU
from restyle.nn.loop import Session
from support import STEADY_LATENT, classifier_settings, latent_settings, three_style_corpus

# From 27 latents, the siamese classifier finds a direction to follow only with wide noise, and at its last step.
WIDE = {"noise": 2.0, "siamese": {"dropout": 0.0, "train": {"steps": 400, "evaluate_every": 400, "batch_size": 96}}}


@pytest.fixture(scope="session")
def bag_of_words():
    """A sentence encoder that needs no download."""

    def encode(texts):
        vectors = np.zeros((len(texts), 256), dtype=np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            vector[[zlib.crc32(word.encode()) % 256 for word in text.split()]] = 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return encode


@pytest.fixture(scope="session")
def toy():
    return three_style_corpus()


@pytest.fixture(scope="session")
def toy_selector(toy):
    return train_classifier(toy, classifier_settings(train={"steps": 60, "learning_rate": 0.02}), Session(CPU))[0]


@pytest.fixture(scope="session")
def toy_autoencoder(toy):
    return train_autoencoder(toy, latent_settings(**STEADY_LATENT).autoencoder, seed=1, session=Session(CPU))[0]


@pytest.fixture(scope="session", params=["mlp", "siamese"])
def toy_model(request, toy, toy_selector, toy_autoencoder):
    """One step is too few. Two can be just enough for the six dev sentences and no others, on some processors."""
    settings = latent_settings(
        **overlay(STEADY_LATENT, {"classifier": {"kind": request.param, **WIDE}, "editing": {"steps": [1, 40]}})
    )
    return finish_latent(toy, settings, toy_autoencoder, selector=toy_selector, seed=1, session=Session(CPU)).model
