"""One run's seeds as a file that holds no text of the corpus, and merging such files into another run's findings."""

import gzip
import hashlib
import io
import json
import zlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from restyle.core.errors import RestyleError
from restyle.core.params import Params, Schema, parse, read_yaml
from restyle.core.storage import read_json, whole_file
from restyle.data.corpus import Benchmark
from restyle.metrics.metric import Statistics, read_runs
from restyle.metrics.significance import LEVEL, Bootstrap
from restyle.report.comparisons import OVER_SEEDS, intervals, over_seeds, paired_tests
from restyle.report.findings import Findings
from restyle.report.layout import Table
from restyle.report.provenance import Provenance
from restyle.report.results import csv_text, exact_table, read_results
from restyle.report.score_tables import against_nar, against_released
from restyle.report.sentences import statistics_by_system

_BY_SEED = ("sweeps", "robustness", "curves")
_ADVICE = {
    "text": "Prepare the corpus from the same files.",
    "judge": "Share one run's judges by `dvc push` and `dvc pull`, and score again.",
    "code": "Run every seed from the same commit.",
    "parameter": "Give every run the same parameters, but for grid and runtime.",
}


class Seeds(Schema):
    format: Literal[1] = 1
    corpus: str
    profile: str
    seeds: list[int]
    run: Provenance
    recipe: dict[Literal["text", "judge", "code", "parameter"], dict[str, str]]
    """Digests of all that two runs must share for their seeds to be averaged."""
    scores: dict[str, list[dict[str, float | None]]]
    statistics: dict[str, list[Statistics]]
    """Both are by variant, and then in the order of `seeds`."""
    frames: dict[str, str]
    """The rows of the plots, as CSV."""

    def save(self, path: Path) -> None:
        with whole_file(path) as draft:
            draft.write_bytes(gzip.compress(self.model_dump_json().encode(), mtime=0))

    @classmethod
    def load(cls, path: Path) -> "Seeds":
        try:
            values = json.loads(gzip.decompress(path.read_bytes()))
        except (gzip.BadGzipFile, EOFError, zlib.error, ValueError):
            values = None
        if not isinstance(values, dict):
            raise RestyleError(f"{path} is not a whole file from `restyle publish --save`. Save or copy it again.")
        return parse(cls, values, str(path))


def _scores_file(root: Path, findings: Findings, group: str) -> Path:
    return root / "data" / findings.about.profile / "_scores" / findings.about.corpus / f"{group}.json"


def _benchmark(root: Path, findings: Findings) -> Benchmark:
    return Benchmark.load(root / "data" / findings.about.profile / findings.about.corpus / "test")


def _digest(values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=vars).encode()).hexdigest()[:16]


def gather(root: Path, findings: Findings, run: Provenance) -> Seeds:
    """Return the seeds of the project at `root`."""
    about, examples = findings.about, _benchmark(root, findings).examples
    if not about.variants:
        raise RestyleError(f"The grid trains nothing on {about.corpus}, so it has no seeds.")
    locked = read_yaml(root / "dvc.lock")["stages"]
    stages = [locked[name] for name in run.seconds if not name.startswith(("report", "agreement"))]
    inputs = {dep["path"]: dep["md5"] for stage in stages for dep in stage.get("deps", [])}
    parameters = {
        key: _digest(value)
        for stage in stages
        for key, value in stage.get("params", {}).get("params.yaml", {}).items()
        if not key.startswith(("grid.", "runtime.")) and key != f"corpora.{about.corpus}.data"  # It can hold a path.
    }
    trained = _scores_file(root, findings, "trained")
    return Seeds(
        corpus=about.corpus,
        profile=about.profile,
        seeds=about.seeds,
        run=run,
        recipe={
            "text": {"training": inputs[f"data/{about.profile}/{about.corpus}/text"], "test": _digest(examples)},
            "judge": about.signatures,
            "code": {path: md5 for path, md5 in inputs.items() if path.startswith(("src/", "stages/"))},
            "parameter": parameters,
        },
        scores=read_json(trained),
        statistics=statistics_by_system(read_runs(trained.with_suffix(".jsonl")), examples),
        frames={name: csv_text(getattr(findings, name)) for name in _BY_SEED},
    )


def require_mergeable(own: Seeds, others: Sequence[tuple[Path, Seeds]]) -> None:
    taken = {(variant, seed): "this run" for variant in own.scores for seed in own.seeds}
    for path, other in others:
        if (other.corpus, other.profile) != (own.corpus, own.profile):
            raise RestyleError(f"{path} is of {other.corpus} in {other.profile}, not {own.corpus} in {own.profile}.")
        if extra := other.scores.keys() - own.scores:
            raise RestyleError(f"{path} has {min(extra)}, and this run does not. Publish from a run of every variant.")
        for kind, ours in own.recipe.items():
            theirs = other.recipe.get(kind, {})
            # A run of fewer variants reads less code and fewer parameters, but it has every judge.
            for key in sorted({*ours, *theirs} if kind in ("text", "judge") else ours.keys() & theirs):
                if ours.get(key) != theirs.get(key):
                    raise RestyleError(f"{path} differs from this run in its {kind} ({key}). {_ADVICE[kind]}")
        for variant in other.scores:
            if not len(other.seeds) == len(other.scores[variant]) == len(other.statistics.get(variant, ())):
                raise RestyleError(f"{path} does not have {variant}'s scores for each seed. Save it again.")
            for seed in other.seeds:
                if (variant, seed) in taken:
                    raise RestyleError(f"{path} has seed {seed} of {variant}, and so has {taken[variant, seed]}.")
                taken[variant, seed] = str(path)


def merge(root: Path, findings: Findings, runs: Sequence[Seeds]) -> Findings:
    """Return the findings as one run of all these seeds would give them. The first of `runs` is that of `root`."""
    scores, examples = partial(_scores_file, root, findings), _benchmark(root, findings).examples
    results = read_results(Params.load(root / "params.yaml"), findings.about.corpus, scores)
    trained = {name: [each for run in runs for each in run.scores.get(name, [])] for name in results.trained}
    statistics = {name: [each for run in runs for each in run.statistics.get(name, [])] for name in trained}
    statistics |= statistics_by_system(read_runs(scores("baselines").with_suffix(".jsonl")), examples)
    bootstrap = Bootstrap(statistics, [each.direction for each in examples])
    read = partial(pd.read_csv, dtype={"system": str, "part": str}, keep_default_na=False, na_values=[""])
    # Variants that share a network each bring its curve.
    frames = {
        name: pd.concat(read(io.StringIO(run.frames[name])) for run in runs).drop_duplicates() for name in _BY_SEED
    }
    seeds = list(dict.fromkeys(seed for run in runs for seed in run.seeds))
    return replace(
        findings,
        about=findings.about.model_copy(update={"seeds": seeds}),
        scores=exact_table([replace(results, trained=trained)]),
        intervals=intervals(bootstrap),
        tests=paired_tests(bootstrap, list(trained), list(results.released)),
        **frames,
    )


def scores_by_seed(runs: Sequence[Seeds]) -> pd.DataFrame:
    return pd.DataFrame(
        {"system": variant, "seed": seed, "commit": run.run.commit[:10], **scores}
        for run in runs
        for variant, own in run.scores.items()
        for seed, scores in zip(run.seeds, own, strict=True)
    ).round(6)


def tables_over_seeds(findings: Findings) -> dict[str, Table]:
    """Build the tables of differences again, with the tests that take in the seeds. One seed gives none."""
    if OVER_SEEDS["p"] not in findings.tests:
        return {}
    seeded = replace(findings, tests=over_seeds(findings.tests))
    remarks = [
        f"p is from a two-sided paired test over both the seeds and {findings.about.resamples:,} resamples of the test "
        f"sentences, uncorrected for the number of tests. †: better, and ▽: worse, with p < {LEVEL}, by the automatic "
        "score only."
    ]
    if once := list(findings.scores.query("origin == 'trained' and seeds == 1")["system"]):
        remarks.append(f"These have one seed, whose luck no test can take in: {', '.join(once)}.")
    tables = {"against-nar-seeds": against_nar(seeded), "against-released-seeds": against_released(seeded)}
    return {
        name: replace(table, title=f"{table.title}, over seeds and sentences", remarks=remarks)
        for name, table in tables.items()
        if table
    }
