"""Score the yardsticks and the released systems. They need no transfer model, so this can run beside training."""

from typing import Any

from compute import device
from restyle.metrics.judges import Judges
from restyle.metrics.runs import Run, write_runs
from restyle.metrics.settings import YardstickSettings
from restyle.metrics.yardsticks import Trial, yardsticks
from restyle.store.atomic import write_json
from restyle.store.corpus import Benchmark, Corpus
from stage import launch, running


def main(corpus: str) -> None:
    with running(corpus) as stage:
        text, test = Corpus.load(stage.text), Benchmark.load(stage.test)
        judges = Judges(stage.judges, device(stage), stage.judge_cache)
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
        write_json(stage.scores(corpus, "baselines"), scores)
        write_runs(stage.scores(corpus, "baselines").with_suffix(".jsonl"), runs)


if __name__ == "__main__":
    launch(main)
