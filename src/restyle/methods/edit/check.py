"""The teacher's lexicon, kept small inside an edit model, to check what the tagger proposes."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from restyle.core.schema import Schema
from restyle.methods.edit.evidence import Evidence, Lexicon, Reading
from restyle.methods.edit.units import Unit

_FILE = "check.json"


class Limits(Schema):
    """In nats, as in the teacher's `EvidenceSettings`."""

    required: float
    strong: float
    weakest: float
    safe_margin: float


class _Stored(Schema):
    limits: Limits
    lexicon: Lexicon


class Check:
    """The lexicon is additive, so reading a candidate costs a few look-ups and no pass of the network."""

    def __init__(self, limits: Limits, lexicon: Lexicon) -> None:
        self.limits, self.lexicon = limits, lexicon
        self._evidence = cache(lambda source, target: Evidence(lexicon, {"": 1.0}, source, target))

    def read(self, units: Sequence[Unit], target: int) -> tuple[Evidence, Reading] | None:
        """From whichever other style the sentence is nearest, or None where it has too little style to change."""
        words, others = [unit.word for unit in units], set(range(len(self.lexicon.bias))) - {target}
        readings = {source: self._evidence(source, target).read(words) for source in sorted(others)}
        source, reading = min(readings.items(), key=lambda item: item[1].margin)
        strongest = max((value for place, value in reading.against.items() if not units[place].protected), default=0)
        if strongest - reading.margin < self.limits.required:
            return None
        return self._evidence(source, target), reading

    def shortfall(self, margin: float) -> float:
        """-log σ(margin − safe_margin): near 0 once a sentence has safely turned."""
        return softplus(self.limits.safe_margin - margin)

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(_Stored(limits=self.limits, lexicon=self.lexicon).model_dump_json(), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Check":
        stored = _Stored.model_validate_json((folder / _FILE).read_bytes())
        return cls(stored.limits, stored.lexicon)


def softplus(value: float) -> float:
    """log(1 + exp(value)), without overflow."""
    return max(value, 0.0) + math.log1p(math.exp(-abs(value)))
