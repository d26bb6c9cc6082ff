"""The teacher's lexicon, kept small inside an edit model, to check what the tagger proposes."""

import math
from functools import cache
from pathlib import Path

from restyle.core.schema import Schema
from restyle.methods.edit.evidence import Evidence, Lexicon, Reading
from restyle.rewriting.units import AnyUnits, Units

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
        self._toward = cache(self._evidence_toward)

    def read(self, units: AnyUnits, target: int) -> tuple[Evidence, Reading] | None:
        """From whichever other style the sentence is nearest, or None where it has too little style to change."""
        units, sources = Units.of(units), self._toward(target)
        words, required = units.words, self.limits.required
        evidence = min(sources, key=lambda source: source.skim(words).margin) if len(sources) > 1 else sources[0]
        reading = margin, against, governors = evidence.skim(words)
        found = None
        for place, protected in enumerate(units.protected):
            if governors[place] < 0 and not protected and (found := against[place]) - margin >= required:
                return evidence, reading
        return (evidence, reading) if found is None and -margin >= required else None

    def _evidence_toward(self, target: int) -> list[Evidence]:
        sources = [source for source in range(len(self.lexicon.bias)) if source != target]
        return [Evidence(self.lexicon, {"": 1.0}, source, target) for source in sources]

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
    return value + math.log1p(math.exp(-value)) if value > 0 else math.log1p(math.exp(value))
