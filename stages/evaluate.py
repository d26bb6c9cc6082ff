"""Score every variant that the grid lists for a corpus, in one process, so that the judges load once."""

from compute import device
from restyle.metrics.judges import Judges
from restyle.store.atomic import read_json, read_stored_lines, write_json
from restyle.store.corpus import Benchmark
from stage import launch, running


def main(corpus: str) -> None:
    with running(corpus) as stage:
        examples, judges = Benchmark.load(stage.test).examples, Judges(stage.judges, device(stage), stage.judge_cache)
        seeds = stage.params.value("grid.seeds")
        scores = {
            variant: [
                judges.score(read_stored_lines(stage.outputs(variant, seed)), examples)
                | read_json(stage.decoding(variant, seed))
                for seed in seeds
            ]
            for variant in stage.params.value(f"grid.corpora.{corpus}")
        }
        write_json(stage.scores(corpus, "trained"), scores)


if __name__ == "__main__":
    launch(main)
