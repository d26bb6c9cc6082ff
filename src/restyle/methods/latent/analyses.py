"""The data of Fan et al.'s Figures 2 and 3, on test, for a corpus's latent variants. Nothing is chosen by it."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from restyle.methods.latent.model import LatentModel
from restyle.methods.latent.remembering import remembering
from restyle.methods.latent.robustness import count_cases
from restyle.metrics.columns import overlap_scores, percent
from restyle.metrics.fasttext_models import FastTextJudge
from restyle.nn.classifier import Classifier
from restyle.steps.run import Run
from restyle.store.atomic import whole_file
from restyle.store.corpus import Benchmark, Example

Row = dict[str, Any]
Judges = dict[str, Classifier | FastTextJudge]
"""By the column that each fills."""


def trade_off(model: LatentModel, examples: list[Example], judges: Judges) -> Iterator[Row]:
    """A row for each point of the model's curve."""
    outputs = LatentModel(remembering(model.editor), model.tuning).rewrite_along_curve(examples)
    for strength, point, lines in zip(model.tuning.strengths(), model.tuning.curve, outputs, strict=True):
        overlap = overlap_scores(lines, examples)
        texts, targets = list(map(model.corpus.tokenizer.normalize, lines)), [example.to for example in examples]
        yield {
            "strength": strength,
            "rate": point.rate,
            "steps": point.steps,
            "confidence": point.confidence,
            "default": point == model.tuning.point(),
            **{column: percent(judge.hits(texts, targets)) for column, judge in judges.items()},
            **{column: overlap[column] for column in ("self_bleu", "human_bleu", "bleu")},
        }


def write_rows(path: Path, rows: list[Row]) -> None:
    with whole_file(path) as draft:
        pd.DataFrame(rows).round(4).to_csv(draft, index=False, lineterminator="\n")


def sweep(run: Run) -> None:
    examples, points, attacks = Benchmark.load(run.folder / "test").examples, list[Row](), list[Row]()
    judges: Judges = {
        "acc_fasttext": FastTextJudge(run.folder / "judges/fasttext.bin"),
        "acc": Classifier.load(run.folder / "judges/textcnn"),
    }
    for variant, seed in product(run.values["variants"].split(), run.params.value("grid.seeds")):
        model = LatentModel.load(run.folder / "models" / (name := f"{variant}-s{seed}"), run.device)
        points += [{"model": name, **row} for row in trade_off(model, examples, judges)]
        for steps, cases in count_cases(model.editor, examples, model.settings.robustness).items():
            attacks.append({"model": name, "steps": steps, **cases._asdict(), **cases.rates()})
    # DVC draws one plot from a stage's file, so each panel of Figure 2 has its own.
    for name, rows in (("self-bleu", points), ("human-bleu", points), ("robustness", attacks)):
        write_rows(run.folder / "figures" / f"{name}.csv", rows)
