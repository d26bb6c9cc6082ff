import os
from functools import cache

import pytest
import torch
from hypothesis import settings

from restyle.data.corpora.catalogue import fetch_corpus, read_corpus
from restyle.data.corpora.demo import generate_demo
from restyle.data.corpora.prepare import prepare
from restyle.data.corpora.settings import DemoData, ParadetoxData, ReviewData
from restyle.nn.classifier import train_classifier
from restyle.nn.devices import CPU
from restyle.nn.loop import Session
from support import classifier_settings, copy_project

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


def pytest_collection_modifyitems(items):
    """The long files go first, so that short ones fill the gaps and the workers finish together."""
    items.sort(key=lambda item: not (item.get_closest_marker("grid") or item.get_closest_marker("install")))


@pytest.fixture(scope="session")
def demo():
    return prepare(generate_demo(DemoData(source="demo", sentences=800, held_out=40, seed=0)))


@pytest.fixture(scope="session")
def classifier(demo):
    settings = classifier_settings(train={"steps": 200, "learning_rate": 0.01})
    return train_classifier(demo.corpus, settings, Session(CPU))[0]


@pytest.fixture(scope="session")
def real(tmp_path_factory):
    """A function from a public corpus's name to that corpus, prepared."""
    if not os.environ.get("RESTYLE_MIRROR"):
        pytest.skip("needs the public corpora: set RESTYLE_MIRROR")

    @cache
    def load(name):
        data = ParadetoxData(source=name, held_out=1000, seed=0) if name == "paradetox" else ReviewData(source=name)
        folder = tmp_path_factory.mktemp(name) / "raw"
        fetch_corpus(data, folder)
        return prepare(read_corpus(data, folder))

    return load


@pytest.fixture
def project(tmp_path):
    return copy_project(tmp_path / "project")
