"""Scoring a corpus's systems."""

from itertools import product
from typing import Any

from restyle.metrics.judges import Judges
from restyle.metrics.runs import Run, write_runs
from restyle.metrics.settings import YardstickSettings
from restyle.metrics.yardsticks import Trial, yardsticks
from restyle.store.atomic import read_json, read_stored_lines, write_json
from restyle.store.corpus import Benchmark
from stage import Stage


def _save(stage: Stage, group: str, scores: dict[str, Any], runs: list[Run]) -> None:
    write_json(path := stage.scores(stage.corpus, group), scores)
    write_runs(path.with_suffix(".jsonl"), runs)


def baselines(stage: Stage) -> None:
    """The yardsticks and the released systems. They need no transfer model, so this can run beside training."""
    text, test = stage.tokens, Benchmark.load(stage.folder / "test")
    judges = Judges(stage.folder / "judges", stage.device, stage.judge_cache)
    groups = {
        "yardsticks": yardsticks(text, test.examples, stage.params.section(YardstickSettings, "yardsticks")),
        "released": {name: Trial(outputs, test.examples) for name, outputs in test.released.items()},
    }
    scores: dict[str, Any] = {
        "training_text": text.info.training_text,
        "source_accuracy": judges.source_accuracy(test.examples),
        "signatures": judges.signatures(test.examples),
    }
    runs = []
    for group, trials in groups.items():
        scores[group] = {}
        for name, trial in trials.items():
            scores[group][name], statistics = judges.measure(*trial)
            runs.append(Run(name, trial.outputs, statistics))
    _save(stage, "baselines", scores, runs)


def trained(stage: Stage) -> None:
    """Every variant that the grid lists, in one process, so that the judges load once."""
    examples = Benchmark.load(stage.folder / "test").examples
    judges, scores, runs = Judges(stage.folder / "judges", stage.device, stage.judge_cache), dict[str, Any](), []
    for variant, seed in product(stage.params.value(f"grid.corpora.{stage.corpus}"), stage.params.value("grid.seeds")):
        outputs = read_stored_lines(path := stage.folder / "outputs" / f"{variant}-s{seed}.txt")
        measured, statistics = judges.measure(outputs, examples)
        scores.setdefault(variant, []).append(measured | read_json(path.with_suffix(".json")))
        runs.append(Run(variant, outputs, statistics))
    _save(stage, "trained", scores, runs)
