"""What this repository publishes and ships is what its stages give."""

import importlib
import json
import os
import shutil
from contextlib import chdir
from types import SimpleNamespace

import pandas as pd
import pytest

from restyle.core.errors import RestyleError
from restyle.core.params import read_yaml
from restyle.core.storage import read_json
from restyle.data.corpora.catalogue import load_corpus
from restyle.metrics.metric import scores_of
from restyle.report.published import PUBLISHED, PublishedCorpus, md5, published_corpora
from restyle.report.published_tables import DOCUMENTS, block_names, differences
from support import ROOT, run

STORED = [corpus for corpus in published_corpora(ROOT) if corpus.has_outputs]
TOLERANCE = 0.5
"""Points by which a score may differ on another processor. One sentence of 500 that changes sides is 0.2."""
needs_corpora = pytest.mark.skipif("RESTYLE_MIRROR" not in os.environ, reason="set RESTYLE_MIRROR")


def test_the_tables_and_the_docs_are_what_the_stored_scores_give():
    assert not list(differences(ROOT)), "run `make tables`"
    for document in DOCUMENTS:
        assert block_names((ROOT / document).read_text(encoding="utf-8")), f"{document} has no published block"


def is_about_a_kept_file(cause):
    paths = [path for files in cause.values() for path in files] if isinstance(cause, dict) else [cause]
    return not all("/data/default/" in path for path in paths)


@pytest.mark.parametrize("folder", ["reports/published", "bundling"])
def test_no_stage_is_out_of_date(project, folder):
    shutil.copytree(ROOT / "reports/published", project / "reports/published")
    shutil.copytree(ROOT / "bundling", project / "bundling")
    for each in ("reports/published", "bundling"):
        shutil.rmtree(project / each / ".dvc/tmp", ignore_errors=True)
    run("dvc", "repro", "fingerprint", cwd=project / folder)
    # The default model's draft is not kept in git.
    status = run("dvc", "status", "--json", cwd=project / folder).stdout
    stale = {stage for stage, causes in json.loads(status).items() if any(map(is_about_a_kept_file, causes))}
    stale -= {"fingerprint", "tables"}
    assert not stale, f"run `dvc repro` in {folder} or, if no result can have changed, `dvc commit`"


def test_each_stored_output_is_the_one_that_its_lock_records():
    assert STORED
    for corpus in STORED:
        for name, model in corpus.models.items():
            stages = read_yaml(corpus.folder / "runs" / model.run / "dvc.lock")["stages"]
            outs = stages[f"transfer@{corpus.record.profile}-{corpus.name}-{name}"]["outs"]
            assert md5(corpus.outputs_file(name)) in {out["md5"] for out in outs}
            assert read_json(corpus.folder / "runs" / model.run / "run.json")["commit"]


@needs_corpora
def test_a_stored_system_scored_again_gives_its_figures_and_is_level_with_itself(project, tmp_path):
    published = min(STORED, key=lambda corpus: corpus.outputs_file(next(iter(corpus.models))).stat().st_size)
    name, model = next(iter(published.models.items()))
    corpus = PublishedCorpus(shutil.copytree(published.folder, project / PUBLISHED / published.name))
    (corpus.folder / f"scores/{name}.json.gz").unlink()
    with chdir(project):
        importlib.import_module("published").score(SimpleNamespace(corpus=corpus.name, values={"model": name}))
    old, new = (each.scores(name) for each in (published, corpus))
    assert new["signatures"] == old["signatures"]
    assert "overall" in new["statistics"][name]
    assert scores_of(new["statistics"][name]) == pytest.approx(scores_of(old["statistics"][name]), abs=TOLERANCE)

    # Named as a released system that the table leaves out, whose stored scores it must not be given.
    mine, rival = published.scores("judged")["released"][:2]
    shutil.copy(corpus.outputs_file(name), project / f"{mine}.txt")
    options = ["--released", rival, "--output", tmp_path / "table.csv"]
    printed = run("restyle", "rank", corpus.name, f"{mine}.txt", *options, cwd=project).stdout
    table = pd.read_csv(tmp_path / "table.csv", index_col="system")
    assert f"p against {mine}" in printed
    assert table.loc[mine, "overall"] == pytest.approx(scores_of(new["statistics"][name])["overall"], abs=0.01)
    assert table.loc[model.variant, "origin"] == "published"
    assert table.loc[model.variant, "p_yours"] > 0.1 > 0.01 > table.loc["copy", "p_yours"]


@needs_corpora
def test_stored_outputs_are_never_paired_with_other_sentences():
    name, examples = next(iter(STORED[0].models)), load_corpus(STORED[0].record.data).benchmark.examples
    assert STORED[0].outputs(name, examples).examples == examples
    with pytest.raises(RestyleError, match="another test set"):
        STORED[0].outputs(name, examples[::-1])
