"""Bootstrap intervals and paired tests, over the test sentences, and the same tests over the seeds too."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from restyle.metrics.bootstrap import RESAMPLES as RESAMPLES
from restyle.metrics.bootstrap import Samples, SeededSamples, paired_p, with_seeds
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
OVER_SEEDS = {"low": "low_seeds", "high": "high_seeds", "p": "p_seeds"}
"""Where a variant has several seeds, each test has these columns too. They take in both seeds and sentences."""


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
    rows, by_seed = [], samples.by_seed if isinstance(samples, SeededSamples) else {}
    several = any(len(scores) > 1 for columns in by_seed.values() for scores in columns.values())
    for system in trained:
        for column in filter(samples[system].__contains__, BETTER):
            rivals = {"baseline": BASELINE} if BASELINE in trained and system != BASELINE else {}
            if merit := {name: BETTER[column] * samples[name][column][0] for name in released}:
                rivals["released"] = max(merit, key=merit.__getitem__)
            for against, rival in rivals.items():
                differences = samples[system][column] - samples[rival][column]
                rows.append([system, column, against, rival, differences[0], *_test(differences)])
                if several:
                    rows[-1] += _test(with_seeds(differences, by_seed[system][column], by_seed[rival][column]))
    names = ["system", "column", "against", "rival", "difference", *OVER_SEEDS]
    return pd.DataFrame(rows, columns=[*names, *OVER_SEEDS.values()] if several else names)


def _test(differences: NDArray[np.float64]) -> list[float]:
    return [*np.nanpercentile(differences[1:], [2.5, 97.5]), paired_p(differences)]
