"""From each system's statistics on the test sentences to a corpus's scores, intervals and tests."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from restyle.metrics.metric import QUALITY, Statistics, scores_of
from restyle.metrics.significance import Bootstrap
from restyle.report.comparisons import intervals, paired_tests
from restyle.report.findings import About
from restyle.report.quoted import quoted_rows
from restyle.report.results import FIGURES, SPREADS, training_text_of


class Measured:
    """`statistics` has each system's, by seed. `passes` has the same for a variant's passes of decoding."""

    def __init__(
        self,
        about: About,
        statistics: Mapping[str, Sequence[Statistics]],
        passes: Mapping[str, Sequence[float | None]],
        released: Sequence[str],
        directions: Sequence[str],
    ) -> None:
        self.about, self._statistics, self._passes, self._released = about, statistics, passes, released
        self.bootstrap = Bootstrap(statistics, directions)

    def frames(self) -> dict[str, Any]:
        """Return the fields `scores`, `intervals` and `tests` of the findings."""
        tests = paired_tests(self.bootstrap, list(self.about.variants), self._released)
        return {"scores": self._scores(), "intervals": intervals(self.bootstrap), "tests": tests}

    def _scores(self) -> pd.DataFrame:
        rows = [*map(self._row, self._statistics), *quoted_rows(self.about.source)]
        # The columns of quality come last, so that every earlier one keeps its place in results.csv.
        first = [column for column in FIGURES if column not in QUALITY]
        columns = ["corpus", "system", "origin", *first, "seeds", "training_text", *map(SPREADS.get, first)]
        table = pd.DataFrame(rows, columns=[*columns, *QUALITY, *map(SPREADS.get, QUALITY)])
        types = {"seeds": "Int64", **dict.fromkeys([*FIGURES, *SPREADS.values()], float)}
        return table.assign(corpus=self.about.corpus).astype(types)

    def _row(self, system: str) -> dict[str, Any]:
        seeds = list(map(scores_of, self._statistics[system]))
        if system in self._released:
            return {"system": system, "origin": "released", **seeds[0], "training_text": "its authors' own"}
        row = {"system": system, "training_text": training_text_of(system, self.about.training_text)}
        if system not in self.about.variants:
            return {**row, "origin": "yardstick", **seeds[0]}
        scores = pd.DataFrame(seeds).assign(passes=self._passes[system]).astype(float)
        return {**row, "origin": "trained", **scores.mean(), **scores.std().rename(SPREADS), "seeds": len(seeds)}
