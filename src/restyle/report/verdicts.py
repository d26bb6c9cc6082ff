"""Each claim of each paper in words, with its verdict for one run and the figure that decides it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from scipy.stats import ttest_1samp

from restyle.metrics.significance import LEVEL, format_p
from restyle.report.claim_tables import CHANGED, claim_tests, curve_figures, curve_gains
from restyle.report.comparisons import BASELINE, FAN, MA_LI, Comparisons, over_seeds, resampled, verdict
from restyle.report.findings import Findings
from restyle.report.layout import Number, Table, TableRow
from restyle.report.results import decimals
from restyle.report.score_tables import headline_times, overall_column


class Decision(NamedTuple):
    held: bool
    figure: str


Decide = Callable[[Findings], Decision | None]
"""A function of a run, which returns None if the run lacks what the claim is about."""


def _decide(name: str, column: str, difference: float, p: float) -> Decision:
    figure = f"{name}: {column} {Number(difference, decimals(column), signed=True)}, {format_p(p)}"
    return Decision(verdict(column, difference, p) > 0, figure)


def _by_test(comparison: str, findings: Findings, column: str | None = None) -> Decision | None:
    """Decide by the paired test of one comparison, by default in the column that ranks systems."""
    tests, column = claim_tests(findings), column or overall_column(findings)
    if (comparison, column) not in tests.index:
        return None
    return _decide(comparison, column, *tests.loc[comparison, column][["difference", "p"]])


def _against_baseline(system: str, findings: Findings, column: str | None = None) -> Decision | None:
    """Decide as `_by_test` does, by the test of one variant against the base NAR model."""
    tests, column = over_seeds(findings.tests), column or overall_column(findings)
    chosen = tests[(tests[["system", "against", "column"]] == [system, "baseline", column]).all(axis=1)]
    if chosen.empty:
        return None
    return _decide(f"{system} against {BASELINE}", column, *chosen.iloc[0][["difference", "p"]])


def _by_speed(findings: Findings) -> Decision | None:
    times = headline_times(findings)
    if not {BASELINE, "ar"} <= times.keys():
        return None
    ours, theirs = times.get("nar-torch", times[BASELINE]), times["ar"]  # The claim is of models, and not of engines.
    return Decision(ours.value < theirs.value, f"one sentence on a CPU: {BASELINE} {ours} ms, ar {theirs} ms")


def _by_attack(findings: Findings) -> Decision | None:
    """Decide by Student's t over the seeds, since a curve has no figure for each sentence."""
    gains = curve_gains(curve_figures(findings)).get("S")
    if gains is None or len(seeds := gains["suc", CHANGED[-1]]) < 2 or seeds.isna().any():
        return None
    p, gain = ttest_1samp(seeds, 0).pvalue if seeds.std() else 1.0, Number(seeds.mean(), signed=True)
    return Decision(gain.value > 0 and p < LEVEL, f"S: Suc {gain} with {CHANGED[-1]}% of texts changed, {format_p(p)}")


_MA_LI: dict[str, Decide] = {
    "The base NAR model decodes faster than the AR one.": _by_speed,
    "The AR model is more fluent than the base NAR one.": partial(_against_baseline, "ar", column="ppl_gru"),
    "Distillation improves a NAR model.": partial(_by_test, "distillation"),
    "Contrastive learning cuts omitted words.": partial(_by_test, "contrastive learning", column="omitted"),
    "Iterative decoding improves fluency.": partial(_by_test, "iterative decoding", column="ppl_gru"),
    "The three together improve the base NAR model.": partial(_against_baseline, "nar-kd-cl-id"),
}
_FAN: dict[str, Decide] = {
    "The contrastive auto-encoder (C) keeps more content.": partial(_by_test, "C", column="self_bleu"),
    "The siamese classifier (S) improves the transfer.": partial(_by_test, "S"),
    "C and S together beat the baseline.": partial(_by_test, "C and S"),
    "S is harder to fool with an edit that leaves the text as it was.": _by_attack,
}


def ma_li_verdicts(findings: Findings) -> Table:
    return _verdicts(findings, "Ma and Li's", _MA_LI, MA_LI, "Speed goes by the median time alone.")


def fan_verdicts(findings: Findings) -> Table:
    return _verdicts(findings, "Fan et al.'s", _FAN, FAN, "The test of Suc is over the seeds alone.")


def _verdicts(findings: Findings, paper: str, claims: dict[str, Decide], compared: Comparisons, rule: str) -> Table:
    rows, over = [], resampled(findings.scores, compared)
    for words, decide in claims.items():
        if decision := decide(findings):
            rows.append(TableRow(words, "", ["held" if decision.held else "not held", decision.figure]))
        else:
            rows.append(TableRow(words, "", ["not tested", "This run lacks the figure, or the seeds to test it."]))
    remarks = [
        f"A claim holds if its figure is better with p < {LEVEL}, in a paired test over {over}.",
        rule,
        "A small run can miss a real difference.",
    ]
    title = f"The verdicts on {paper} claims on {findings.about.corpus}"
    return Table(title, ["claim", "verdict", "deciding figure"], rows, findings, remarks, prose=True)
