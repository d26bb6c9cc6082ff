"""Tiny settings and corpora, and copies of the project to run commands in."""

import os
import re
import shutil
import subprocess
import sys
import time
from itertools import permutations
from pathlib import Path

import torch
from hypothesis import strategies as st
from ruamel.yaml import YAML

from restyle.api.model import Model
from restyle.core.params import overlay, read_yaml
from restyle.core.vocabulary import END
from restyle.data.corpora.gyafc import FILES
from restyle.data.corpus import Corpus, CorpusInfo, Example
from restyle.methods.latent.settings import LatentSettings
from restyle.methods.nar.network import StyleTransformer
from restyle.methods.nar.settings import NarSettings
from restyle.methods.rewriter import Outcome, Rewriter
from restyle.metrics.metric import SystemOutputs, measure
from restyle.metrics.overlap import overlap_metrics
from restyle.nn.settings import ClassifierSettings, TrainSettings
from restyle.pipeline.profiles import sync
from restyle.text.alignment import changes_between
from restyle.text.tokens import Tokenizer

ROOT = Path(__file__).parent.parent
PARAMS = read_yaml(ROOT / "params.yaml")
DEMO = overlay(PARAMS, read_yaml(ROOT / "profiles/demo.yaml"))
SENTENCES = st.lists(
    st.lists(st.integers(4, 11), min_size=1, max_size=7).map(lambda row: [*row, END]), min_size=1, max_size=4
)
# For tests of what a latent model learns. Without noise, a tiny auto-encoder decodes only the latents that it has seen,
# so whether an edited one gives a sentence turns on the seed and on the processor's rounding. A target of 90 on dev can
# also be met with one of three styles at 70.
STEADY_LATENT = {
    "autoencoder": {"noise": 0.5, "train": {"steps": 500}},
    "classifier": {
        "noise": 0.5,
        "mlp": {"train": {"steps": 200}},
        "siamese": {"extractor": [64, 32], "predictor": 32, "train": {"steps": 200, "learning_rate": 0.005}},
    },
    "editing": {"steps": [3, 6, 18, 40]},
    "selection": {"accuracy": 100},
}


def train_settings(**changes):
    return TrainSettings(**overlay(DEMO["nar"]["train"], {"warmup_steps": 2}, changes))


def classifier_settings(**changes):
    return ClassifierSettings(**overlay(DEMO["guide"], changes))


def nar_settings(**changes):
    tiny = {
        "network": {"width": 16, "hidden": 16, "heads": 2},
        "reconstruction_steps": 2,
        "train": {"steps": 8, "batch_size": 8, "warmup_steps": 2, "evaluate_every": 4},
        "selection": {"sentences": 10},
    }
    return NarSettings(**overlay(DEMO["nar"], tiny, changes))


def nar_network(autoregressive, tie_output=False):
    torch.manual_seed(0)
    settings = nar_settings(network={"tie_output": tie_output}).network
    return StyleTransformer(settings, words=12, styles=3, autoregressive=autoregressive).double().eval()


def latent_settings(**changes):
    """Just enough to learn `three_style_corpus`."""
    head = {"train": {"steps": 100, "batch_size": 24, "learning_rate": 0.01}}
    tiny = {
        "autoencoder": {
            "network": {"width": 24, "hidden": 16, "heads": 2, "latent_size": 48},
            "train": {"steps": 150, "batch_size": 27, "learning_rate": 0.01, "warmup_steps": 10},
        },
        "classifier": {
            "noise": 0.1,
            "mlp": {"hidden": [16], **head},
            "siamese": {"extractor": [16, 8], "predictor": 8, **head},
        },
        "editing": {"rates": [0.1, 0.3], "steps": [3, 6, 18]},
    }
    return LatentSettings(**overlay(DEMO["latent"], tiny, changes))


def three_style_corpus():
    marks = {"calm": "quietly", "loud": "loudly", "fast": "quickly"}
    lines = {
        style: [f"the {who} {verb} {mark} ." for who in ("cat", "dog", "old man") for verb in ("ran", "sang", "ate")]
        for style, mark in marks.items()
    }
    examples = [Example(lines[style][0], style, to) for style in marks for to in marks if to != style]
    return Corpus(CorpusInfo(styles=list(marks), tokenizer=Tokenizer(), training_text="toy"), lines, lines, examples)


def write_gyafc(folder):
    """A made-up corpus in GYAFC's layout. Returns the GYAFC_Corpus folder."""
    for name in FILES:
        split, file = name.split("/")
        frame = "u r so {} lol {}!!" if file.startswith("informal") else "You aren't very {}, {}."
        path = folder / "GYAFC_Corpus/Family_Relationships" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(frame.format(word, split) + "\n" for word in ("kind", "late", "tall")))
    return folder / "GYAFC_Corpus"


def copy_project(folder):
    """The pipeline's files as they are in the working tree, on the demo profile, in a git repository of their own."""
    for name in ("src", "stages", "profiles"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".dvc", "reports/bench", "reports/ratings"):
        (folder / name).mkdir(parents=True)
        shutil.copy(ROOT / name / ".gitignore", folder / name)
    for name in ("dvc.yaml", "params.yaml", "Snakefile", ".gitignore", ".dvcignore", ".dvc/config"):
        shutil.copy(ROOT / name, folder / name)
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    sync(folder, "demo")
    return folder


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def run(*command, cwd=None, status=0, **variables):
    """Run a program of this environment, and require its exit status."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # A grid starts Python dozens of times, so the compiled code is kept.
    environment = {**os.environ, "PATH": path, "PYTHONDONTWRITEBYTECODE": "", **variables}
    result = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == status, result.stdout[-3000:] + result.stderr[-6000:]
    return result


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def stages_run(result):
    """The stages whose commands a call of dvc or snakemake ran."""
    return set(re.findall(r"Running stage '(.+)':", result.stdout))


def commit(project):
    for command in (["config", "user.name", "test"], ["config", "user.email", "test@example.org"], ["add", "."]):
        run("git", *command, cwd=project)
    run("git", "commit", "--allow-empty", "--message", "test", cwd=project)


def make_brief(project, grid, **changes):
    """Give a project this grid of corpora and variants, a few steps for each training, and no pretrained judge."""
    brief = {"train": {"steps": 4}}
    values = overlay(
        read_yaml(project / "params.yaml"),
        {"nar": {"reconstruction_steps": 1, **brief}, "guide": brief, "selector": brief},
        {"judges": {"textcnn": brief, "gru": brief}, "pretrained": {"similarity": None, "fluency": None}},
        changes,
    )
    values["grid"]["corpora"] = grid
    YAML().dump(values, project / "params.yaml")
    sync(project)
    return project


def model_writing(write, styles=("formal", "informal"), **options):
    """A model that turns each sentence into `write(sentence)`, and leaves it where that is None."""

    def rewrite(sentences, *_):
        return [Outcome(changes_between(text, write(text) or text)) for text in sentences]

    corpus = CorpusInfo(styles=list(styles), tokenizer=Tokenizer(), training_text="none")
    return Model(Rewriter(corpus, rewrite, spaced=True), **options)


def distill(corpus, teacher):
    """The teacher's rewrites of the training text, for each direction."""
    return {(style, to): teacher(corpus.train[style], to) for style, to in permutations(corpus.info.styles, 2)}


def overlap_statistics(outputs, examples):
    return measure(overlap_metrics(examples), SystemOutputs(outputs, examples))
