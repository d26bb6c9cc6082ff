"""Bootstrap intervals and paired tests, over the test sentences, and the same tests over the seeds too."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from restyle.metrics.bootstrap import RESAMPLES as RESAMPLES
from restyle.metrics.bootstrap import Samples, SeededSamples, paired_p, with_seeds
from restyle.metrics.bootstrap import resample as resample
from restyle.metrics.columns import LOWER_IS_BETTER, QUALITY
from restyle.report.claims import FAN, MA_LI

LEVEL = 0.1
"""Of Ma and Li's †."""
BASELINE = "nar"
CLAIM = "claim"
"""What a test is `against` where its `system` names a comparison of several variants, and its `rival` their setting."""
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
    """Each trained system against `nar` and against the best released system in that column, and the papers' claims."""
    rows, by_seed = [], samples.by_seed if isinstance(samples, SeededSamples) else {}
    several = any(len(scores) > 1 for columns in by_seed.values() for scores in columns.values())

    def test(pairs: Sequence[tuple[str, str]], column: str) -> list[float]:
        differences = np.mean([samples[ours][column] - samples[theirs][column] for ours, theirs in pairs], axis=0)
        figures = [differences[0], *_test(differences)]
        if not several:
            return figures
        sides = (np.mean([by_seed[name][column] for name in side], axis=0) for side in zip(*pairs, strict=True))
        return figures + _test(with_seeds(differences, *sides))

    for system in trained:
        for column in filter(samples[system].__contains__, BETTER):
            rivals = {"baseline": BASELINE} if BASELINE in trained and system != BASELINE else {}
            if merit := {name: BETTER[column] * samples[name][column][0] for name in released}:
                rivals["released"] = max(merit, key=merit.__getitem__)
            for against, rival in rivals.items():
                rows.append([system, column, against, rival, *test([(system, rival)], column)])
    for name, setting, pairs in (*MA_LI, *FAN):
        systems = {system for pair in pairs for system in pair}
        # Merged runs can give some variants more seeds than others, and then their means cannot be paired.
        if systems <= set(trained) and not (several and len({len(by_seed[each]["acc"]) for each in systems}) > 1):
            columns = filter(samples[pairs[0][0]].__contains__, BETTER)
            rows += [[name, column, CLAIM, setting, *test(pairs, column)] for column in columns]
    names = ["system", "column", "against", "rival", "difference", *OVER_SEEDS]
    return pd.DataFrame(rows, columns=[*names, *OVER_SEEDS.values()] if several else names)


def mark(column: str, difference: float, p: float, worse: str = "▽") -> str:
    """† for a significant gain, and `worse` for a significant loss."""
    return ("†" if BETTER[column] * difference > 0 else worse) if p < LEVEL else ""


def over_seeds(tests: pd.DataFrame) -> pd.DataFrame:
    """The tests, with the figures that take in the seeds in place of the usual ones, if there are several seeds."""
    return tests.assign(**{old: tests[new] for old, new in OVER_SEEDS.items() if new in tests})


def resampled(tests: pd.DataFrame) -> str:
    """What the tests of `over_seeds` take in, for a table's notes."""
    return f"{'the seeds and ' * (OVER_SEEDS['p'] in tests)}the test sentences"


def _test(differences: NDArray[np.float64]) -> list[float]:
    return [*np.nanpercentile(differences[1:], [2.5, 97.5]), paired_p(differences)]
