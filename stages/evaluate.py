"""Score every variant that the grid lists for a corpus, in one process, so that the judges load once."""

from itertools import product

from compute import device
from restyle.metrics.columns import Scores
from restyle.metrics.judges import Judges
from restyle.metrics.runs import Run, write_runs
from restyle.store.atomic import read_json, read_stored_lines, write_json
from restyle.store.corpus import Benchmark
from stage import launch, running


def main(corpus: str) -> None:
    with running(corpus) as stage:
        examples, judges = Benchmark.load(stage.test).examples, Judges(stage.judges, device(stage), stage.judge_cache)
        scores: dict[str, list[Scores]] = {}
        runs = []
        for variant, seed in product(stage.params.value(f"grid.corpora.{corpus}"), stage.params.value("grid.seeds")):
            outputs = read_stored_lines(stage.outputs(variant, seed))
            measured, statistics = judges.measure(outputs, examples)
            scores.setdefault(variant, []).append(measured | read_json(stage.decoding(variant, seed)))
            runs.append(Run(variant, outputs, statistics))
        write_json(stage.scores(corpus, "trained"), scores)
        write_runs(stage.scores(corpus, "trained").with_suffix(".jsonl"), runs)


if __name__ == "__main__":
    launch(main)
