"""Score the yardsticks and the released systems. They need no transfer model, so this can run beside training."""

from compute import device
from restyle.metrics.judges import Judges
from restyle.metrics.settings import YardstickSettings
from restyle.metrics.yardsticks import yardsticks
from restyle.store.atomic import write_json
from restyle.store.corpus import Benchmark, Corpus
from stage import launch, running


def main(corpus: str) -> None:
    with running(corpus) as stage:
        text, test = Corpus.load(stage.text), Benchmark.load(stage.test)
        judges = Judges(stage.judges, device(stage), stage.judge_cache)
        trials = yardsticks(text, test.examples, stage.params.section(YardstickSettings, "yardsticks"))
        scores = {
            "training_text": text.info.training_text,
            "source_accuracy": judges.source_accuracy(test.examples),
            "signatures": judges.signatures(test.examples),
            "yardsticks": {name: judges.score(*trial) for name, trial in trials.items()},
            "released": {name: judges.score(outputs, test.examples) for name, outputs in test.released.items()},
        }
        write_json(stage.scores(corpus, "baselines"), scores)


if __name__ == "__main__":
    launch(main)
