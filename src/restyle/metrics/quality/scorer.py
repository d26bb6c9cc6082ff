"""Giving each rewrite its four scores, and saying how they were computed."""

import hashlib
from collections.abc import Mapping, Sequence

from restyle.core.errors import RestyleError
from restyle.metrics.cache import code_digest
from restyle.metrics.quality.judging import JudgeModels, Rewrite
from restyle.metrics.quality.models import READER
from restyle.metrics.quality.styles import STYLES, LearntStyle, learn_style
from restyle.metrics.quality.tuned import WEIGHTS
from restyle.metrics.quality.weighing import Quality, Weighing, stored_weighing

VERSION = 2
"""Raise it with any change to the code that moves a score. It is in the signatures."""


class Scorer:
    """A judge of rewrites. `examples` are texts by style, from which any style not named in `built_in` is learnt."""

    def __init__(
        self,
        examples: Mapping[str, Sequence[str]] | None = None,
        built_in: Sequence[str] = (),
        threads: int = 0,
        weighing: Weighing | None = None,
    ) -> None:
        self.examples = examples or {}
        self.styles, self._built_in = list(dict.fromkeys([*STYLES, *self.examples])), built_in
        self.learnt: dict[str, LearntStyle] = {}
        self._models, self._weighing = JudgeModels(self.learnt, threads), weighing or stored_weighing()

    def score(self, rewrites: Sequence[Rewrite]) -> list[Quality]:
        for to in {rewrite.to for rewrite in rewrites if rewrite.to} - {*self.learnt, *self._built_in}:
            if to in self.examples:
                self.learnt[to] = learn_style(self._models.reader, self.examples, to)
            elif to not in STYLES:
                raise RestyleError(
                    f"Unknown style '{to}'. Choose one of: {', '.join(self.styles)}. "
                    "For another, give labelled examples of it with --examples."
                )
        found = zip(rewrites, self._models.examine(rewrites), strict=True)
        return [self._weighing.weigh(seen, targeted=rewrite.to is not None) for rewrite, seen in found]

    def signatures(self, targets: Sequence[str | None]) -> dict[str, str]:
        """Return how each column was computed, once `score` has met these target styles."""
        weighing = hashlib.sha256(self._weighing.model_dump_json().encode()).hexdigest()[:8]
        common, names = (
            f"v{VERSION}|tuning:{code_digest(WEIGHTS)}|weighing:{weighing}",
            sorted(filter(None, {*targets})),
        )
        signatures = {
            "style": f"{common}|{'+'.join(sorted(set(map(self._models.style_judge, names))))}",
            "meaning": f"{common}|{READER}|to:{'+'.join(names) or 'none'}",
            "fluency": f"{common}|{READER}",
            "overall": "style*meaning*fluency|mean:sentence",
        }
        return signatures if names else {column: signatures[column] for column in ("meaning", "fluency")}
