"""Bootstrap intervals and paired tests, over the test sentences."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from restyle.metrics.bootstrap import RESAMPLES as RESAMPLES
from restyle.metrics.bootstrap import Samples, paired_p
from restyle.metrics.bootstrap import resample as resample
from restyle.metrics.columns import LOWER_IS_BETTER, QUALITY

LEVEL = 0.1
"""Of Ma and Li's †."""
BASELINE = "nar"
BETTER = {
    **dict.fromkeys(("acc", "acc_fasttext", "acc_outside", "bleu", "human_bleu", "self_bleu"), 1),
    **dict.fromkeys(("similarity", "fluent", "joint", *QUALITY), 1),
    **dict.fromkeys(LOWER_IS_BETTER, -1),
}
"""1 where higher is better, and -1 where lower is. The other columns are not tested."""


def intervals(samples: Samples) -> pd.DataFrame:
    """The middle 95% of the resamples' scores."""
    rows = [
        (system, column, *np.nanpercentile(scores[1:], [2.5, 97.5]))
        for system, columns in samples.items()
        for column, scores in columns.items()
    ]
    return pd.DataFrame(rows, columns=["system", "column", "low", "high"])


def paired_tests(samples: Samples, trained: Sequence[str], released: Sequence[str]) -> pd.DataFrame:
    """Each trained system against `nar`, and against the released system that is best in that column."""
    rows = []
    for system in trained:
        for column in filter(samples[system].__contains__, BETTER):
            rivals = {"baseline": BASELINE} if BASELINE in trained and system != BASELINE else {}
            if merit := {name: BETTER[column] * samples[name][column][0] for name in released}:
                rivals["released"] = max(merit, key=merit.__getitem__)
            for against, rival in rivals.items():
                differences = samples[system][column] - samples[rival][column]
                low, high = np.nanpercentile(differences[1:], [2.5, 97.5])
                rows.append((system, column, against, rival, differences[0], low, high, paired_p(differences)))
    return pd.DataFrame(rows, columns=["system", "column", "against", "rival", "difference", "low", "high", "p"])
