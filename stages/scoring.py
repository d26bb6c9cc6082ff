"""Scoring a corpus's systems."""

from itertools import product
from typing import Any

from restyle.core.storage import read_json, read_stored_lines, write_json
from restyle.data.corpus import Benchmark
from restyle.metrics.judges import Judges
from restyle.metrics.metric import Metric, ScoredRun, SystemOutputs, measure, scores_of, signatures_of, write_runs
from restyle.metrics.overlap import overlap_metrics
from restyle.metrics.quality.columns import corpus_scorer, quality_metrics
from restyle.metrics.settings import YardstickSettings
from restyle.metrics.yardsticks import yardsticks
from stage import Stage


def _save(stage: Stage, group: str, scores: dict[str, Any], runs: list[ScoredRun]) -> None:
    write_json(path := stage.scores(stage.corpus, group), scores)
    write_runs(path.with_suffix(".jsonl"), runs)


def _measure(
    stage: Stage, judges: Judges, systems: list[tuple[str, SystemOutputs]]
) -> tuple[list[ScoredRun], list[Metric]]:
    judges.read_ahead([output for _, system in systems for output in system.outputs])
    metrics = [*overlap_metrics(systems[0][1].examples), *judges.metrics()]
    if judges.uses_hub and (scorer := corpus_scorer(stage.tokens.dev)):
        metrics += quality_metrics(scorer, [system for _, system in systems])
    return [ScoredRun(name, system.outputs, measure(metrics, system)) for name, system in systems], metrics


def baselines(stage: Stage) -> None:
    """Score the yardsticks and the released systems. They need no transfer model, so this can run beside training."""
    text, test = stage.tokens, Benchmark.load(stage.folder / "test")
    judges = Judges(stage.folder / "judges", stage.device)
    groups = {
        "yardsticks": yardsticks(text, test.examples, stage.params.section(YardstickSettings, "yardsticks")),
        "released": {name: SystemOutputs(outputs, test.examples) for name, outputs in test.released.items()},
    }
    runs, metrics = _measure(stage, judges, [item for some in groups.values() for item in some.items()])
    by_name = {run.system: scores_of(run.statistics) for run in runs}
    scores: dict[str, Any] = {
        "training_text": text.info.training_text,
        "source_accuracy": judges.source_accuracy(test.examples),
        "signatures": signatures_of(metrics),
        **{group: {name: by_name[name] for name in some} for group, some in groups.items()},
    }
    _save(stage, "baselines", scores, runs)


def trained(stage: Stage) -> None:
    """Score every variant that the grid lists, in one process, so that the judges load once."""
    examples = Benchmark.load(stage.folder / "test").examples
    grid = list(product(stage.params.value(f"grid.corpora.{stage.corpus}"), stage.params.value("grid.seeds")))
    files = [(variant, stage.folder / "outputs" / f"{variant}-s{seed}.txt") for variant, seed in grid]
    systems = [(variant, SystemOutputs(read_stored_lines(path), examples)) for variant, path in files]
    runs, _ = _measure(stage, Judges(stage.folder / "judges", stage.device), systems)
    scores: dict[str, Any] = {}
    for (variant, path), run in zip(files, runs, strict=True):
        scores.setdefault(variant, []).append(scores_of(run.statistics) | read_json(path.with_suffix(".json")))
    _save(stage, "trained", scores, runs)
