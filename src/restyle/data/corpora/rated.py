"""Public sets of rewrites that people have rated."""

import csv
import hashlib
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from restyle.data.corpora.download import sources
from restyle.data.corpus import Example
from restyle.text.tokens import fingerprint

_MIR = "passeul/style-transfer-model-evaluation"
_DALE = "s-nlp/detox"
_LAI = "laihuiyuan/eval-formality-transfer"


class Rating(NamedTuple):
    """Each aspect is rated from 0 to 1. NaN is an aspect that was not rated."""

    style: float
    meaning: float
    fluency: float

    @property
    def overall(self) -> float:
        """The product of the aspects that the set asked for, since no set asked for one figure."""
        return math.prod(aspect for aspect in self if not math.isnan(aspect))


class Rated(NamedTuple):
    system: str
    example: Example
    output: str
    ratings: list[Rating]
    """Each rater's where the set gives them, or else their mean alone."""

    @property
    def mean(self) -> Rating:
        return Rating(*map(float, np.mean(self.ratings, axis=0)))

    @property
    def held_out(self) -> bool:
        """Whether it is in the half of the source sentences on which the judges were not chosen."""
        return bool(hashlib.sha256(fingerprint(self.example.source).encode()).digest()[0] % 2)


class RatedSet(NamedTuple):
    makers: str
    repository: str
    corpora: tuple[str, ...]
    """The sources of the corpora whose own judges suit it. None that can be downloaded has formality."""
    read: Callable[[Path], Iterator[Rated]]
    """It reads the folder that the set's files were downloaded to."""

    def files(self) -> list[str]:
        return [name for name, source in sources().items() if source.repository == self.repository]


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def _read_mir(folder: Path) -> Iterator[Rated]:
    root, styles = folder / _MIR, ("negative", "positive")
    examples = [
        Example(line, styles[side], styles[1 - side])
        for side in (0, 1)
        for line in _lines(root / f"data/sentiment.test.{side}")
    ]
    for path in sorted(root.glob("transfer_model_outputs/*/*")):
        system = f"{path.parent.name}_{path.name}"
        outputs = [line for side in (0, 1) for line in _lines(path / f"sentiment.test.{side}.tsf")]
        intensity, content = (
            (np.load(root / "evaluations" / "human" / aspect / f"{system}.npy", allow_pickle=False) - 1) / 4
            for aspect in ("style_transfer_intensity", "content_preservation")
        )
        for example, output, style, meaning in zip(examples, outputs, intensity, content, strict=True):
            yield Rated(system, example, output, [Rating(style, meaning, math.nan)])


def _read_dale(folder: Path) -> Iterator[Rated]:
    path = folder / _DALE / "emnlp2021/data/manual_markup/emnlp_eval_mean.tsv"
    with path.open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            rating = Rating(*(float(row[aspect]) for aspect in Rating._fields))
            yield Rated(row["source"], Example(row["original"], "toxic", "neutral"), row["rewritten"], [rating])


def _read_lai(folder: Path) -> Iterator[Rated]:
    for path in sorted((folder / _LAI).glob("data/outputs/*.human.txt")):
        system = path.name.partition(".")[0]  # REF is the reference itself, so it has none to be compared with.
        for number, line in enumerate(_lines(path)):
            _, source, output, reference, *marks = line.split("\t")
            style, to = ("informal", "formal") if number < 40 else ("formal", "informal")
            raters = np.array(marks, dtype=float).reshape(2, 3) / 100
            ratings = [Rating(strength, content, fluency) for content, strength, fluency in raters]
            yield Rated(system, Example(source, style, to, [] if system == "REF" else [reference]), output, ratings)


RATED_SETS = {
    "mir": RatedSet("Mir et al. (2019)", _MIR, ("yelp", "yelp-small"), _read_mir),
    "dale": RatedSet("Dale et al. (2021)", _DALE, ("paradetox",), _read_dale),
    "lai": RatedSet("Lai et al. (2022)", _LAI, (), _read_lai),
}
