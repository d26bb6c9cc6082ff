"""The data of Fan et al.'s Figures 2 and 3, measured on test. Nothing is chosen by it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import torch

from restyle.core.errors import style_index
from restyle.core.storage import whole_file
from restyle.data.corpus import Benchmark, Example
from restyle.methods.latent.model import LatentEditor, LatentModel, remembering
from restyle.methods.latent.settings import RobustnessSettings
from restyle.methods.run import Run
from restyle.metrics.metric import percent
from restyle.metrics.overlap import overlap_scores
from restyle.metrics.word_models import FastTextJudge
from restyle.nn.classifier import Classifier


class Cases(NamedTuple):
    """The paper's cases 1 to 4: what an edit changed, compared with the unedited latent's label and decoding."""

    keep: int
    """The edit changed neither the label nor the text."""
    attack: int
    """The edit changed the label alone."""
    text_only: int
    both: int

    def rates(self) -> dict[str, float | None]:
        """Return the rates as percentages. `suc` is Eq. 16, and None where every text changed.

        The paper defines Change as cases 2 and 4, and describes it as cases 3 and 4, so both are here.
        """
        same_text = self.keep + self.attack
        return {
            "suc": 100 * self.keep / same_text if same_text else None,
            "label_change": 100 * (self.attack + self.both) / sum(self),
            "text_change": 100 * (self.text_only + self.both) / sum(self),
        }


@torch.no_grad()
def count_cases(editor: LatentEditor, examples: Sequence[Example], settings: RobustnessSettings) -> dict[int, Cases]:
    """Count the cases after each number of steps."""
    counts = {steps: Counter[tuple[bool, bool]]() for steps in sorted(settings.steps)}
    for to in sorted({example.to for example in examples}):
        sentences = [editor.corpus.tokenizer.words(example.source) for example in examples if example.to == to]
        path = editor.path(sentences, style_index(editor.corpus.styles, to), settings.rate, [0, *counts], stop=False)
        outcomes = {
            steps: list(
                zip(editor.autoencoder.decode(z, sentences), editor.classifier(z).argmax(1).tolist(), strict=True)
            )
            for steps, z in path
        }
        for steps, count in counts.items():
            for (old_text, old_label), (text, label) in zip(outcomes[0], outcomes[steps], strict=True):
                count[text != old_text, label != old_label] += 1
    return {
        steps: Cases(count[False, False], count[False, True], count[True, False], count[True, True])
        for steps, count in counts.items()
    }


Record = dict[str, Any]
Classifiers = dict[str, Classifier | FastTextJudge]
"""Each classifier is keyed by the column that it fills."""


def trade_off(model: LatentModel, examples: list[Example], judges: Classifiers) -> Iterator[Record]:
    """Yield a row for each point of the model's curve."""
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


def write_rows(path: Path, rows: list[Record]) -> None:
    with whole_file(path) as draft:
        pd.DataFrame(rows).round(4).to_csv(draft, index=False, lineterminator="\n")


def sweep(run: Run) -> None:
    examples, points, attacks = Benchmark.load(run.folder / "test").examples, list[Record](), list[Record]()
    judges: Classifiers = {
        "acc_fasttext": FastTextJudge(run.folder / "judges/fasttext.bin"),
        "acc": Classifier.load(run.folder / "judges/textcnn"),
    }
    for variant, seed in product(run.values["variants"].split(), run.params.value("grid.seeds")):
        model = LatentModel.load(run.folder / "models" / (name := f"{variant}-s{seed}"), run.device)
        points += [{"model": name, **row} for row in trade_off(model, examples, judges)]
        for steps, cases in count_cases(model.editor, examples, model.settings.robustness).items():
            attacks.append({"model": name, "steps": steps, **cases._asdict(), **cases.rates()})
    write_rows(run.folder / "figures/self-bleu.csv", points)
    write_rows(run.folder / "figures/robustness.csv", attacks)
