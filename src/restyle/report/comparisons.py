"""Which systems the report compares, among them the papers' claims, and what each difference allows one to say."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from restyle.metrics.metric import BETTER
from restyle.metrics.significance import CLEAR_LEVEL, LEVEL, Bootstrap, Difference

Comparisons = dict[str, list[tuple[str, str]]]
"""Each is the mean difference over its pairs of variants, which are given as (with, without)."""


def _switched(family: str, switch: str, variants: str) -> list[tuple[str, str]]:
    """Pair each variant that has the switch with the one that lacks only that."""
    names = [f"{family}-{variant}" for variant in variants.split() if switch in variant.split("-")]
    return [(name, "-".join(part for part in name.split("-") if part != switch)) for name in names]


_NAR = "kd cl id kd-cl kd-id cl-id kd-cl-id"
MA_LI: Comparisons = {
    "nar-kd against ar": [("nar-kd", "ar")],
    "nar-kd-cl against ar": [("nar-kd-cl", "ar")],
    "nar-kd-cl-id against ar": [("nar-kd-cl-id", "ar")],
    "distillation": _switched("nar", "kd", _NAR),
    "contrastive learning": _switched("nar", "cl", _NAR),
    "iterative decoding": _switched("nar", "id", _NAR),
    "nar-kd-cl-id against nar-kd-cl": [("nar-kd-cl-id", "nar-kd-cl")],
}
FAN: Comparisons = {
    "C": _switched("latent", "c", "c s c-s"),
    "S": _switched("latent", "s", "c s c-s"),
    "C and S": [("latent-c-s", "latent")],
}

BASELINE, HUMAN = "nar", "human"
CLAIM = "claim"
"""What a test is `against` where its `system` names a comparison of several variants. It has no `rival`."""
OVER_SEEDS = {"low": "low_seeds", "high": "high_seeds", "p": "p_seeds"}
"""Where a variant has several seeds, each test has these columns too. They take in both seeds and sentences."""


def intervals(bootstrap: Bootstrap) -> pd.DataFrame:
    rows = [
        (name, each, *bootstrap.interval(name, each)) for name, columns in bootstrap.columns.items() for each in columns
    ]
    return pd.DataFrame(rows, columns=["system", "column", "low", "high"])


def paired_tests(bootstrap: Bootstrap, trained: Sequence[str], released: Sequence[str]) -> pd.DataFrame:
    """Test each trained system against `nar` and the best released system in each column, and the papers' claims.

    Every system's `overall` is also tested against that of `human`.
    """
    rows, several = [], max(bootstrap.seeds.values()) > 1

    def test(pairs: Sequence[tuple[str, str]], column: str) -> list[float]:
        seeded = bootstrap.difference(pairs, column, over_seeds=True)[1:] if several else ()
        return [*bootstrap.difference(pairs, column), *seeded]

    for system in trained:
        for column in _tested(bootstrap, system):
            rivals = {"baseline": BASELINE} if BASELINE in trained and system != BASELINE else {}
            if merit := {name: BETTER[column] * bootstrap.score(name, column) for name in released}:
                rivals["released"] = max(merit, key=merit.__getitem__)
            rows += [[system, column, kind, rival, *test([(system, rival)], column)] for kind, rival in rivals.items()]
    if "overall" in bootstrap.columns.get(HUMAN, ()):
        others = (system for system in bootstrap.columns if system != HUMAN)
        rows += [[system, "overall", HUMAN, HUMAN, *test([(system, HUMAN)], "overall")] for system in others]
    for name, pairs in (MA_LI | FAN).items():
        systems = {system for pair in pairs for system in pair}
        # Published runs can give some variants more seeds than others, and then their means cannot be paired.
        if systems <= set(trained) and len({bootstrap.seeds[system] for system in systems}) == 1:
            rows += [[name, column, CLAIM, "", *test(pairs, column)] for column in _tested(bootstrap, *systems)]
    names = ["system", "column", "against", "rival", *Difference._fields]
    return pd.DataFrame(rows, columns=[*names, *OVER_SEEDS.values()] if several else names)


def _tested(bootstrap: Bootstrap, *systems: str) -> list[str]:
    return [column for column in BETTER if all(column in bootstrap.columns[system] for system in systems)]


def mark(column: str, difference: float, p: float, worse: str = "▽") -> str:
    """Return † for a significant gain, and `worse` for a significant loss."""
    return ("†" if BETTER[column] * difference > 0 else worse) if p < LEVEL else ""


def over_seeds(tests: pd.DataFrame) -> pd.DataFrame:
    """Replace the tests' usual figures with those that take in the seeds, if there are several seeds."""
    return tests.assign(**{old: tests[new] for old, new in OVER_SEEDS.items() if new in tests})


def resampled(scores: pd.DataFrame, claims: Comparisons) -> str:
    """Return what the tests of a paper's claims take in, for a table's notes. Other variants' seeds do not count."""
    variants = [variant for pairs in claims.values() for pair in pairs for variant in pair]
    several = min(scores.loc[scores["system"].isin(variants), "seeds"], default=1) > 1
    return "the seeds and the test sentences" if several else "the test sentences alone"


_FIELDS = ["system", "rival", "column", "difference", "low", "high", "p"]
VERDICTS = {2: "better", 1: "perhaps better", 0: "no clear difference", -1: "perhaps worse", -2: "worse"}


def compare_all(bootstrap: Bootstrap) -> pd.DataFrame:
    """Test each pair of systems once. The difference is the system's score less the rival's."""
    rows = [
        (*pair, column, *bootstrap.difference([pair], column))
        for pair in combinations(bootstrap.columns, 2)
        for column in _tested(bootstrap, *pair)
    ]
    return pd.DataFrame(rows, columns=_FIELDS).dropna(subset="difference").round(6)


def verdict(column: str, difference: float, p: float) -> int:
    """Return a key of `VERDICTS`, by p alone: clear below `CLEAR_LEVEL`, and "perhaps" at Ma and Li's level."""
    sureness = int(p < CLEAR_LEVEL) + int(p < LEVEL)
    return sureness * int(np.sign(BETTER[column] * difference))


def verdict_between(comparisons: pd.DataFrame, system: str, rival: str, column: str) -> int | None:
    """Look up the verdict, whichever way round the pair was kept. Return None if it was not compared."""
    for first, second, sign in ((system, rival, 1), (rival, system, -1)):
        chosen = (comparisons[["system", "rival", "column"]] == [first, second, column]).all(axis=1)
        for row in comparisons[chosen].itertuples():
            return sign * verdict(column, row.difference, row.p)
    return None


def read_comparisons(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=dict.fromkeys(_FIELDS[:3], str), keep_default_na=False)
