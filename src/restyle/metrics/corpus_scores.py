"""Scoring systems on a corpus's test set, for the grid and for the published results."""

from collections.abc import Mapping

from loky import cpu_count

from restyle.data.corpus import Benchmark, Corpus
from restyle.metrics.judges import PretrainedJudges
from restyle.metrics.metric import Metric, ScoredRun, SystemOutputs, measure
from restyle.metrics.overlap import overlap_metrics
from restyle.metrics.quality.columns import corpus_scorer, quality_metrics
from restyle.metrics.settings import YardstickSettings
from restyle.metrics.yardsticks import yardsticks


def baseline_systems(text: Corpus, test: Benchmark, settings: YardstickSettings) -> dict[str, SystemOutputs]:
    """Return the yardsticks' outputs, and then those of the released systems."""
    released = {name: SystemOutputs(outputs, test.examples) for name, outputs in test.released.items()}
    return yardsticks(text, test.examples, settings) | released


def corpus_metrics(judges: PretrainedJudges, text: Corpus, systems: Mapping[str, SystemOutputs]) -> list[Metric]:
    """Return every metric that these judges allow, for just these systems."""
    judges.read_ahead([output for system in systems.values() for output in system.outputs])
    metrics = [*overlap_metrics(next(iter(systems.values())).examples), *judges.metrics()]
    # A stage has one thread, since a sum's order depends on their number. These judges give a text a thread of its own.
    if judges.uses_hub and (scorer := corpus_scorer(text.dev, threads=cpu_count())):
        metrics += quality_metrics(scorer, systems.values())
    return metrics


def score_runs(metrics: list[Metric], systems: Mapping[str, SystemOutputs]) -> list[ScoredRun]:
    return [ScoredRun(name, system.outputs, measure(metrics, system)) for name, system in systems.items()]
