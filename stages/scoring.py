"""Scoring a corpus's systems."""

from restyle.core.storage import read_stored_lines, write_json
from restyle.data.corpus import Benchmark
from restyle.metrics.corpus_scores import baseline_systems, corpus_metrics, score_runs
from restyle.metrics.judges import Judges
from restyle.metrics.metric import SystemOutputs, signatures_of, write_runs
from restyle.metrics.settings import YardstickSettings
from stage import Stage


def baselines(stage: Stage) -> None:
    """Score the yardsticks and the released systems together, so that the judges read each source once."""
    test, judges = Benchmark.load(stage.folder / "test"), Judges(stage.folder / "judges", stage.device)
    systems = baseline_systems(stage.tokens, test, stage.params.section(YardstickSettings, "yardsticks"))
    metrics = corpus_metrics(judges, stage.tokens, systems)
    write_runs(stage.scores("baselines.jsonl"), score_runs(metrics, systems))
    about = {"source_accuracy": judges.source_accuracy(test.examples), "signatures": signatures_of(metrics)}
    write_json(stage.scores("judges.json"), about)


def trained(stage: Stage) -> None:
    outputs = read_stored_lines(stage.path("{dir}/outputs/{name}.txt"))
    systems = {stage.variant: SystemOutputs(outputs, Benchmark.load(stage.folder / "test").examples)}
    metrics = corpus_metrics(Judges(stage.folder / "judges", stage.device), stage.tokens, systems)
    write_runs(stage.scores(f"{stage.name}.jsonl"), score_runs(metrics, systems))
