"""A wheel, and an install from a git URL, each used in a new environment outside the checkout."""

import json
import os
import re
import shutil
import sys
import sysconfig
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from ruamel.yaml import YAML

from restyle.core.params import overlay, read_yaml
from support import ROOT, run
from toy import MANNERS, TINY, german_rows, write_csv

pytestmark = pytest.mark.install
BRIEF = {"train": {"steps": 10, "warmup_steps": 2}}


class Environment:
    def __init__(self, folder):
        self.folder, self.bin = folder, folder / "venv/bin"
        run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")

    def install(self, *what):
        options = ["--no-compile", "--constraint", ROOT / "constraints.txt"]
        run(sys.executable, "-m", "pip", "--python", self.bin / "python", "install", *options, *what, PYTHONPATH="")

    def borrow_dependencies(self):
        """Reach torch, kenlm and the rest where they are, since installing them again would take minutes."""
        (packages,) = self.folder.glob("venv/lib/python*/site-packages")
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    def run(self, program, *arguments, cwd=".", status=0, **changes):
        path = os.pathsep.join([str(self.bin), sysconfig.get_path("scripts"), os.environ["PATH"]])
        variables = {"PATH": path, "PYTHONPATH": "", "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1"}
        return run(self.bin / program, *arguments, cwd=self.folder / cwd, status=status, **variables | changes)

    def check_styles(self):
        self.run("restyle", "download", HF_HUB_OFFLINE="0")
        lines = self.run("restyle", "styles").stdout.splitlines()
        assert lines[::3] == ["negative", "positive", "formal", "informal", "neutral"]
        assert all(source[4:] not in output for source, output in zip(lines[1::3], lines[2::3], strict=True))

    def check_score(self):
        """This may have to download the judges."""
        (self.folder / "in.txt").write_text("The waiter was rude.\n" * 2)
        (self.folder / "out.txt").write_text("The waiter was polite.\nThe waiter was rude.\n")
        options = ["--source", "in.txt", "--to", "positive", "--sentences", "scores.csv"]
        self.run("restyle", "score", "out.txt", *options, HF_HUB_OFFLINE="0")
        rewritten, copied = pd.read_csv(self.folder / "scores.csv")["overall"]
        assert rewritten > copied + 30

    def check_transfer_and_train(self, variant):
        assert str(self.folder) in self.run("python", "-c", "import restyle; print(restyle.__file__)").stdout
        output = self.run("restyle", "transfer", "The waiter was rude.", "--to", "positive").stdout
        assert output.startswith("The waiter was ")
        assert "rude" not in output
        (self.folder / "tiny.yaml").write_text(json.dumps(TINY))
        options = ["--variant", variant, "--profile", "demo", "--params", "tiny.yaml"]
        self.run("restyle", "train", "texts.csv", "--out", "model", *options)
        output = self.run("restyle", "transfer", "Er singt leise heim.", "--model", "model", "--to", "loud").stdout
        assert output in [f"Er singt {word} heim.\n" for word in MANNERS["loud"]]

    def run_grid(self, variants):
        """As a user would: `init`, a few lines of params.yaml, `sync` and `dvc repro`. Returns the table."""
        self.run("restyle", "init", "grid")
        changes = {
            "corpora": {"mine": {"data": {"source": "files", "path": str(self.folder / "texts.csv")}}},
            "pretrained": {"similarity": None, "fluency": None},
            "judges": {"textcnn": TINY["guide"], "gru": BRIEF},
            "nar": {**BRIEF, "reconstruction_steps": 2},
            "variants": {"ar": {**BRIEF, "reconstruction_steps": 2}},
        }
        values = overlay(read_yaml(path := self.folder / "grid/params.yaml"), TINY, changes)
        YAML().dump({**values, "grid": {"corpora": {"mine": variants}, "seeds": [1]}}, path)
        self.run("restyle", "sync", cwd="grid")
        self.run("python", "-m", "dvc", "repro", cwd="grid")
        return pd.read_csv(self.folder / "grid/reports/demo/results.csv").set_index("system")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed or not, in a repository of its own."""
    folder = tmp_path_factory.mktemp("repository")
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-from=.gitignore", cwd=ROOT).stdout
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "-m", "restyle"]):
        run("git", *identity, *command, cwd=folder)
    return folder


def use_wheel(repository, folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, repository)
    environment = Environment(folder)
    environment.install(*folder.glob("*.whl"))
    write_csv(folder / "texts.csv", german_rows())
    environment.run("python", "-c", "import torch", status=1)
    environment.check_styles()
    assert "1 changed" in environment.run("restyle", "transfer", "The waiter was rude.", "--to", "positive").stderr
    nar = ROOT / "tests/store/formats/v1/nar"
    for command in (["train", "texts.csv", "--out", "model"], ["transfer", "a", "--to", "loud", "--model", nar]):
        assert "[pipeline]" in environment.run("restyle", *command, status=1).stderr

    environment.borrow_dependencies()
    environment.check_score()
    environment.check_transfer_and_train("edit")
    return environment, environment.run_grid(["nar", "edit-search"])


def use_git_url(repository, folder):
    environment = Environment(folder)
    environment.install("--no-deps", f"git+{repository.as_uri()}")
    environment.borrow_dependencies()
    rows = [
        (text, style, "loud", *(text.replace("leise", word) for word in MANNERS["loud"][: 1 + ("heim" in text)]))
        if "singt leise" in text
        else (text, style)
        for text, style in german_rows()
    ]
    write_csv(folder / "texts.csv", rows, ("text", "style", "target", "reference1", "reference2"))
    environment.check_styles()
    environment.check_score()
    environment.check_transfer_and_train("edit-search")
    return environment, environment.run_grid(["nar", "edit-search"])


def test_the_bundled_models_run_on_the_lowest_versions_that_the_base_install_allows(repository, tmp_path):
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lowest = [re.sub(r">=([\w.]+).*", r"==\1", need) for need in needs]
    environment = Environment(tmp_path)
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        environment.bin / "python",
        "install",
        "--no-compile",
        repository,
        *lowest,
    )
    environment.check_styles()
    (tmp_path / "page.md").write_text("```\nrude\n```\n\nThe waiter was\nrude.\n" + "The soup was awful.\n\n" * 9000)
    options = ["--input", "page.md", "--to", "positive", "--model", "fast", "--workers", "2"]
    assert environment.run("restyle", "transfer", *options).stdout.count("rude") == 1


@pytest.fixture(scope="module")
def runs(repository, tmp_path_factory):
    """Each takes one core, so they run side by side."""
    with ThreadPoolExecutor() as pool:
        yield {use: pool.submit(use, repository, tmp_path_factory.mktemp("new")) for use in (use_wheel, use_git_url)}


def test_a_wheel_transfers_alone_and_with_the_extra_trains_and_runs_a_corpus_without_references(runs):
    _, table = runs[use_wheel].result()
    assert list(table.index) == ["nar", "edit-search", "copy", "append", "delete"]
    assert table.loc["edit-search", "acc"] > 80 > 20 > table.loc["copy", "acc"]
    assert table["bleu"].isna().all()


def test_a_git_install_transfers_and_trains_and_runs_a_corpus_with_references_that_dvc_watches(runs):
    environment, table = runs[use_git_url].result()
    assert list(table.index) == ["nar", "edit-search", "copy", "append", "delete", "human"]
    assert table.loc["edit-search", "bleu"] > table.loc["copy", "bleu"]
    write_csv(environment.folder / "texts.csv", german_rows())
    stale = json.loads(environment.run("python", "-m", "dvc", "status", "--json", cwd="grid").stdout)
    assert list(stale) == ["fetch@demo-mine"]
