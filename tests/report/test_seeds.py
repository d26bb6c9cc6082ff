"""The made-up run of two seeds, taken apart into a run of each and published together."""

import gzip
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from restyle.core.errors import RestyleError
from restyle.core.storage import read_json, write_json
from restyle.metrics.metric import read_runs, write_runs
from restyle.report import publishing
from restyle.report.findings import Findings, Hardware
from restyle.report.provenance import Provenance
from restyle.report.score_tables import results
from restyle.report.seeds import Seeds, tables_over_seeds
from support import edit

HARDWARE = Hardware(cpu="An abacus", cores=2, gpu=None)
DATA, SCORES = "reports/toy/corpora/yelp-small/data", "data/toy/_scores/yelp-small/trained.json"


def run_of(reported, root, seed, variants=None):
    """The project as that seed alone would have left it. What a merge must work out again is left empty."""
    shutil.copytree(reported, root, ignore=shutil.ignore_patterns("*.svg", "tables", "*.html"))
    scores, runs = read_json(root / SCORES), read_runs(root / f"{SCORES}l")
    variants = variants or list(scores)
    write_json(root / SCORES, {name: [scores[name][seed - 1]] for name in variants})
    write_runs(root / f"{SCORES}l", [run for run in runs[seed - 1 :: 2] if run.system in variants])
    whole = Findings.load(root / DATA)
    frames = {name: getattr(whole, name).query(f"seed == {seed}") for name in ("sweeps", "robustness", "curves")}
    frames |= {name: getattr(whole, name).iloc[:0] for name in ("scores", "intervals", "tests")}
    replace(whole, about=whole.about.model_copy(update={"seeds": [seed]}), **frames).save(root / DATA)
    deps = [{"path": "src/restyle/nn", "md5": "code"}, {"path": f"data/model-s{seed}", "md5": str(seed)}]
    deps.append({"path": "data/toy/yelp-small/text", "md5": "lines"})
    params = {"nar": {"steps": 600}, "grid.seeds": [seed], "runtime.device": ["cpu", "cuda"][seed - 1]}
    write_json(root / "dvc.lock", {"stages": {"train@toy": {"deps": deps, "params": {"params.yaml": params}}}})
    return root


@pytest.fixture(autouse=True)
def _vouched(monkeypatch):
    def vouch(root, *_):
        return Provenance(commit=root.name, published="", hardware=HARDWARE, seconds={"train@toy": 1.0})

    monkeypatch.setattr(publishing, "verified_provenance", vouch)


def saved(root):
    publishing.save_seeds(root, "yelp-small", HARDWARE, path := root.with_suffix(".json.gz"))
    return path


def test_seeds_that_ran_apart_give_the_findings_of_one_run(reported, findings, tmp_path):
    first, file = run_of(reported, tmp_path / "first", 1), saved(run_of(reported, tmp_path / "second", 2))
    assert b"dish" not in gzip.decompress(file.read_bytes())
    publishing.publish(first, "yelp-small", HARDWARE, others=[file])
    folder = first / "reports/published/yelp-small"
    merged = Findings.load(folder / "data")
    assert (merged.about, merged.examples) == (findings.about, findings.examples)
    for name in ("scores", "intervals", "tests"):
        pd.testing.assert_frame_equal(getattr(merged, name), getattr(findings, name))
    for name in ("sweeps", "robustness", "curves"):
        ours, theirs = (sorted(getattr(each, name).to_csv(index=False).splitlines()) for each in (merged, findings))
        assert ours == theirs
    by_seed = pd.read_csv(folder / "seeds.csv").query("system == 'nar'")
    assert by_seed[["seed", "commit"]].to_numpy().tolist() == [[1, "first"], [2, "second"]]
    assert by_seed["acc"].mean() == pytest.approx(findings.measured().loc["nar", "acc"])
    assert [(each["seeds"], each["run"]["commit"]) for each in read_json(folder / "merged.json")] == [([2], "second")]


def test_only_some_variants_need_have_more_seeds(reported, tmp_path):
    first, second = run_of(reported, tmp_path / "first", 1), run_of(reported, tmp_path / "second", 2, ["ar"])
    publishing.publish(first, "yelp-small", HARDWARE, others=[saved(second)])
    merged = Findings.load(first / "reports/published/yelp-small/data")
    table = tables_over_seeds(merged)["against-nar-seeds"]
    assert "one seed, whose luck no test can take in: nar, " in table.notes()
    test = merged.tests.set_index(["system", "column", "against"]).loc["ar", "acc", "baseline"]
    assert table.rows[0].cells[table.header.index("acc ↑") - 1].p == test["p_seeds"] > test["p"]
    assert merged.measured().loc[["ar", "nar"], "seeds"].tolist() == [2, 1]
    assert "2 seeds; nar has only 1; " in results(merged).notes()
    with pytest.raises(RestyleError, match="has edit, and this run does not"):
        publishing.publish(second, "yelp-small", HARDWARE, others=[saved(first)])


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("dvc.lock", '"code"', '"other"', r"its code \(src/restyle/nn\)"),
        ("dvc.lock", "600", "700", r"its parameter \(nar\)"),
        (f"{DATA}/about.json", '"acc": "x"', '"acc": "y"', r"its judge \(acc\)"),
        (f"{DATA}/about.json", '"seeds": [\n    2', '"seeds": [1', "seed 1 of ar, and so has this run"),
        ("data/toy/yelp-small/test/test.jsonl", "today", "then", r"its text \(test\)"),
        ("dvc.lock", '"lines"', '"others"', r"its text \(training\)"),
    ],
)
def test_runs_that_differ_in_more_than_the_seed_are_refused(reported, tmp_path, file, old, new, message):
    first, second = run_of(reported, tmp_path / "first", 1), run_of(reported, tmp_path / "second", 2)
    edit(second / file, old, new)
    with pytest.raises(RestyleError, match=message):
        publishing.publish(first, "yelp-small", HARDWARE, others=[saved(second)])
    assert not (first / "reports/published").exists()


@pytest.mark.parametrize(
    "content",
    [b"", b"{}", gzip.compress(b"[1]", mtime=0), gzip.compress(b"{}", mtime=0)[:-9], gzip.compress(b"\xff", mtime=0)],
)
def test_a_damaged_file_is_named(tmp_path, content):
    (file := tmp_path / "seeds.json.gz").write_bytes(content)
    with pytest.raises(RestyleError, match="not a whole file"):
        Seeds.load(file)
