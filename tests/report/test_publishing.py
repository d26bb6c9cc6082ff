"""Publishing the made-up run, with the real git and dvc. It is of a user's own corpus, so only data is published."""

import shutil
from dataclasses import replace

import pandas as pd
import pytest

from restyle.cli import project as commands
from restyle.core.errors import RestyleError
from restyle.core.storage import read_json, write_json
from restyle.pipeline.profiles import sync
from restyle.report import publishing
from restyle.report.findings import Findings, Hardware
from restyle.report.provenance import Provenance
from restyle.report.published_tables import fill_blocks, regenerate
from restyle.report.publishing import publish
from support import ROOT, edit, run

HARDWARE = Hardware(cpu="An abacus", cores=2, gpu=None)
README = "Before.\n<!-- published: yelp-small/headline -->\nold\n<!-- /published -->\nAfter.\n"
GRAPH = """
stages:
  train:
    foreach: [cpu-yelp-small]
    do: {cmd: cp data/text data/model, deps: [data/text], outs: [data/model]}
  report_corpus:
    foreach: [cpu-yelp-small]
    do:
      cmd: mkdir -p reports/cpu/corpora && cp -r data/made reports/cpu/corpora/yelp-small
      deps: [data/model]
      outs: [reports/cpu/corpora/yelp-small]
  unfinished: {cmd: "false", outs: [data/other]}
"""


@pytest.fixture(scope="module")
def finished(folder, tmp_path_factory):
    """A committed project, switched to a profile, with one corpus built by Snakemake. It has few figures to draw."""
    root = tmp_path_factory.mktemp("finished")
    shutil.copytree(ROOT / "profiles", root / "profiles")
    (root / ".dvc").mkdir()
    for name in ("params.yaml", ".gitignore", ".dvc/config", ".dvc/.gitignore"):
        shutil.copy(ROOT / name, root / name)
    (root / "dvc.yaml").write_text(GRAPH)
    (root / "README.md").write_text(README)
    (root / "Snakefile").write_text(
        'rule:\n  output: touch("data/stamp")\n  log: "data/_logs/report_corpus@cpu-yelp-small.log"\n'
        '  shell: "dvc repro report_corpus@cpu-yelp-small"\n'
    )
    findings = Findings.load(folder / "data")
    few = {name: getattr(findings, name).iloc[:0] for name in ("curves", "sweeps", "robustness")}
    about = findings.about.model_copy(update={"source": "files"})
    replace(findings, about=about, **few).save(root / "data/made/data")
    (root / "data/text").write_text("text")
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "."],
    ):
        run("git", *command, cwd=root)
    (root / "dvc.yaml").unlink()  # Or `sync` would fill it with the real stages.
    sync(root, "cpu")
    (root / "dvc.yaml").write_text(GRAPH)
    run("snakemake", "--cores", "1", cwd=root)
    return root


@pytest.fixture
def root(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "project")


def test_published_data_alone_gives_the_tables_and_any_edit_is_noticed(root, folder, monkeypatch):
    monkeypatch.chdir(root)
    assert publish(root, "yelp-small", HARDWARE) == [
        "the ratings, which are made up",
        "the outputs, as the corpus is your own",
    ]
    commands.render()
    corpus = root / "reports/published/yelp-small"
    (kept,) = (corpus / "runs").iterdir()
    record = read_json(kept / "run.json")
    assert record["commit"] == run("git", "rev-parse", "HEAD", cwd=root).stdout.strip()
    assert record["seconds"]["report_corpus@cpu-yelp-small"] > 0
    assert record["seconds"]["train@cpu-yelp-small"] is None
    assert (kept / "dvc.lock").read_text() == (root / "dvc.lock").read_text()
    for name in ("data", "reports/cpu", ".git"):
        shutil.rmtree(root / name)

    headline = (folder / "tables/headline.md").read_text()
    assert (root / "README.md").read_text() == README.replace("old\n", f"\n{headline}\n")
    cores = record["hardware"]["cores"]
    assert (", 1 core." if cores == 1 else f", {cores} cores") in (corpus / "tables/run.md").read_text()
    assert pd.read_csv(corpus.parent / "results.csv")["origin"].nunique() == 4
    texts = {file.name: file.read_text() for file in corpus.rglob("*.*")}
    assert not [name for name, text in texts.items() if "MADE UP" in text or 'made_up":' in text]
    assert {name.partition(".")[0] for name, text in texts.items() if "dish" in text} == {
        *("examples", "ma-li-examples", "fan-examples")
    }

    spoilt = [root / "README.md", corpus / "tables/ma-li.tex", corpus / "figures/tradeoff.svg"]
    for file in spoilt:
        edit(file, "edit", "best")
    (corpus / "tables/extra.md").write_text("left over")
    with pytest.raises(RestyleError, match="Not what the published data gives"):
        commands.render(check=True)
    assert set(regenerate(root)) == {*spoilt, corpus / "tables/extra.md"}
    assert (root / "README.md").read_text().count(headline) == 1
    commands.render(check=True)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("data/text", "text", "other", "out of date: train@cpu-yelp-small"),
        ("profiles/cpu.yaml", "steps: 2400", "steps: 1", "Commit first.*profiles/cpu.yaml"),
        ("params.yaml", "append_words: 2", "append_words: 3", "Commit params.yaml first.*yardsticks"),
        ("params.yaml", "corpus: yelp-small", "corpus: yelp-small", "no corpus 'yelp'. Choose from: yelp-small"),
    ],
)
def test_a_run_that_cannot_be_vouched_for_is_refused(root, file, old, new, message):
    edit(root / file, old, new)
    with pytest.raises(RestyleError, match=message):
        publish(root, "yelp" if old == new else "yelp-small", HARDWARE)
    assert not (root / "reports/published").exists()


def test_gyafc_gives_up_its_sentences_and_the_demo_is_refused(root, monkeypatch):
    monkeypatch.setattr(
        publishing, "verified_provenance", lambda *_: Provenance(commit="", published="", hardware=HARDWARE, seconds={})
    )
    about = root / "reports/cpu/corpora/yelp-small/data/about.json"
    write_json(about, read_json(about) | {"source": "gyafc"})
    publish(root, "yelp-small", HARDWARE)
    assert not [file for file in root.glob("reports/published/yelp-small/**/*.*") if "dish" in file.read_text()]
    write_json(about, read_json(about) | {"source": "demo"})
    with pytest.raises(RestyleError, match="synthetic"):
        publish(root, "yelp-small", HARDWARE)


def test_a_second_publishing_drops_no_seed_unless_it_is_forced(root):
    publish(root, "yelp-small", HARDWARE)
    about = root / "reports/published/yelp-small/data/about.json"
    write_json(about, read_json(about) | {"seeds": [*read_json(about)["seeds"], 77]})
    with pytest.raises(RestyleError, match=r"has seeds that this run lacks \(77\)"):
        publish(root, "yelp-small", HARDWARE)
    assert 77 in read_json(about)["seeds"]
    publish(root, "yelp-small", HARDWARE, force=True)
    assert 77 not in read_json(about)["seeds"]


def test_a_block_waits_for_its_corpus_and_a_faulty_one_is_named():
    assert "`yelp-small` has not been published.\n\n<!-- /published -->\nAfter." in fill_blocks(README, {}, "x")
    with pytest.raises(RestyleError, match="no table 'headline'"):
        fill_blocks(README, {"yelp-small": {"results": ""}}, "x")
    with pytest.raises(RestyleError, match="has no end"):
        fill_blocks(README.replace("<!-- /published -->", "") + README, {}, "x")


def test_a_shared_autoencoders_curve_leaves_that_of_its_first_variants_classifier(tmp_path):
    rows = pd.DataFrame({"system": "latent", "seed": 1, "part": ["autoencoder", "latent"], "loss": 1})
    for some in (rows, rows[:1].assign(loss=2)):
        publishing._merge_rows(tmp_path / "curves.csv", some)
    assert pd.read_csv(tmp_path / "curves.csv", index_col="part")["loss"].to_dict() == {"autoencoder": 2, "latent": 1}


@pytest.mark.parametrize("systems", [[{"system": "ar"}, {"system": "nar-torch"}], {"ar": {}, "nar": {}}])
@pytest.mark.parametrize(("changed", "stays"), [("edit", True), ("ar-plain", True), ("ar", False), ("nar", False)])
def test_timings_and_ratings_go_only_with_a_model_that_they_are_of(tmp_path, systems, changed, stays):
    write_json(path := tmp_path / "attachment.json", {"systems": systems})
    publishing._drop_if_outdated(path, {changed}, ["ar", "ar-plain", "nar", "edit"])
    assert path.exists() == stays


@pytest.mark.parametrize(("changed", "stays"), [("nar", True), ("nar-kd", False)])
def test_ratings_of_a_variant_outlive_one_whose_name_begins_its_own(tmp_path, changed, stays):
    write_json(path := tmp_path / "ratings.json", {"systems": {"human": {}, "nar-kd": {}}})
    publishing._drop_if_outdated(path, {changed}, ["nar", "nar-kd"])
    assert path.exists() == stays
