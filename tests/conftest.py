import os
import subprocess
import sys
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
from support import ROOT, classifier_settings, copy_project, run, wait_for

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
def downloaded():
    """Prepare the default model, so that a test's own commands do not announce its download."""
    run("restyle", "download")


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


@pytest.fixture(scope="session")
def preloading_server(tmp_path_factory):
    """The socket of a server like the one that the Snakefile starts."""
    path = tmp_path_factory.mktemp("s") / "s"
    environment = {**os.environ, "RESTYLE_PRELOADED": str(path), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, ROOT / "stages/preloaded.py", "--serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as server:
        wait_for(path.exists)
        yield str(path)
        server.kill()  # A process that a test forked may hold the pipe open.


@pytest.fixture(scope="module")
def preloaded(request):
    """Spare a file's stages their imports, which take longer than a brief stage. A fork cannot use a GPU."""
    with pytest.MonkeyPatch.context() as patch:
        if sys.platform == "linux" and not torch.cuda.is_available():
            patch.setenv("RESTYLE_PRELOADED", request.getfixturevalue("preloading_server"))
        yield


@pytest.fixture
def project(tmp_path):
    return copy_project(tmp_path / "project")
