"""The difference between every two systems, and what it allows one to say."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from restyle.metrics.bootstrap import Samples, paired_p
from restyle.report.resampling import BETTER, LEVEL

_FIELDS = ["system", "rival", "column", "difference", "low", "high", "p"]
VERDICTS = {2: "better", 1: "perhaps better", 0: "no clear difference", -1: "perhaps worse", -2: "worse"}


def compare_all(samples: Samples) -> pd.DataFrame:
    """Each pair once, on the resamples that both met. The difference is the system's score less the rival's."""
    rows = []
    for system, rival in combinations(samples, 2):
        for column in BETTER:
            if column in samples[system] and column in samples[rival]:
                differences = samples[system][column] - samples[rival][column]
                if not np.isnan(differences[0]):
                    low, high = np.nanpercentile(differences[1:], [2.5, 97.5])
                    rows.append((system, rival, column, differences[0], low, high, paired_p(differences)))
    return pd.DataFrame(rows, columns=_FIELDS).round(6)


def verdict(column: str, difference: float, low: float, high: float, p: float) -> int:
    """A key of `VERDICTS`. It is clear where the 95% interval leaves out 0, and "perhaps" at Ma and Li's level."""
    sureness = 2 if low > 0 or high < 0 else int(p < LEVEL)
    return sureness * int(np.sign(BETTER[column] * difference))


def verdict_between(comparisons: pd.DataFrame, system: str, rival: str, column: str) -> int | None:
    """Whichever way round the pair was kept. None where it was not compared."""
    for first, second, sign in ((system, rival, 1), (rival, system, -1)):
        chosen = (comparisons[["system", "rival", "column"]] == [first, second, column]).all(axis=1)
        for row in comparisons[chosen].itertuples():
            return sign * verdict(column, row.difference, row.low, row.high, row.p)
    return None


def read_comparisons(path: Path) -> pd.DataFrame:
    """A report of an earlier release has none."""
    if not path.exists():
        return pd.DataFrame(columns=_FIELDS)
    return pd.read_csv(path, dtype=dict.fromkeys(_FIELDS[:3], str), keep_default_na=False)
