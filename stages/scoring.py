"""Scoring a corpus's systems."""

from itertools import product
from typing import Any

from restyle.metrics.columns import Scores
from restyle.metrics.judges import Judges
from restyle.metrics.quality_columns import corpus_scorer, measure_quality
from restyle.metrics.runs import Run, write_runs
from restyle.metrics.settings import YardstickSettings
from restyle.metrics.yardsticks import Trial, yardsticks
from restyle.store.atomic import read_json, read_stored_lines, write_json
from restyle.store.corpus import Benchmark
from stage import Stage


def _save(stage: Stage, group: str, scores: dict[str, Any], runs: list[Run]) -> None:
    write_json(path := stage.scores(stage.corpus, group), scores)
    write_runs(path.with_suffix(".jsonl"), runs)


def _measure(
    stage: Stage, judges: Judges, trials: list[tuple[str, Trial]]
) -> tuple[list[Scores], list[Run], dict[str, str]]:
    """Each trial's scores and run, and the signatures of the columns of quality."""
    judges.read_ahead([output for _, trial in trials for output in trial.outputs])
    measured, signatures = [judges.measure(*trial) for _, trial in trials], {}
    if judges.uses_hub and (scorer := corpus_scorer(stage.tokens.dev)):
        more = measure_quality(scorer, [trial for _, trial in trials])
        measured = [(old[0] | new[0], old[1] | new[1]) for old, new in zip(measured, more, strict=True)]
        signatures = scorer.signatures([example.to for example in trials[0][1].examples])
    runs = [Run(name, trial.outputs, rows) for (name, trial), (_, rows) in zip(trials, measured, strict=True)]
    return [scores for scores, _ in measured], runs, signatures


def baselines(stage: Stage) -> None:
    """The yardsticks and the released systems. They need no transfer model, so this can run beside training."""
    text, test = stage.tokens, Benchmark.load(stage.folder / "test")
    judges = Judges(stage.folder / "judges", stage.device, stage.judge_cache)
    groups = {
        "yardsticks": yardsticks(text, test.examples, stage.params.section(YardstickSettings, "yardsticks")),
        "released": {name: Trial(outputs, test.examples) for name, outputs in test.released.items()},
    }
    measured, runs, signatures = _measure(stage, judges, [item for some in groups.values() for item in some.items()])
    by_name = {run.system: scores for run, scores in zip(runs, measured, strict=True)}
    scores: dict[str, Any] = {
        "training_text": text.info.training_text,
        "source_accuracy": judges.source_accuracy(test.examples),
        "signatures": judges.signatures(test.examples) | signatures,
        **{group: {name: by_name[name] for name in some} for group, some in groups.items()},
    }
    _save(stage, "baselines", scores, runs)


def trained(stage: Stage) -> None:
    """Every variant that the grid lists, in one process, so that the judges load once."""
    examples = Benchmark.load(stage.folder / "test").examples
    grid = list(product(stage.params.value(f"grid.corpora.{stage.corpus}"), stage.params.value("grid.seeds")))
    files = [(variant, stage.folder / "outputs" / f"{variant}-s{seed}.txt") for variant, seed in grid]
    trials = [(variant, Trial(read_stored_lines(path), examples)) for variant, path in files]
    measured, runs, _ = _measure(stage, Judges(stage.folder / "judges", stage.device, stage.judge_cache), trials)
    scores: dict[str, Any] = {}
    for (variant, path), figures in zip(files, measured, strict=True):
        scores.setdefault(variant, []).append(figures | read_json(path.with_suffix(".json")))
    _save(stage, "trained", scores, runs)
