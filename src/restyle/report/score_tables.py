"""Our own tables: every score, its interval, the paired tests, and speed. None is a table with nothing to show."""

from collections.abc import Sequence
from dataclasses import replace

from restyle.metrics.metric import LEADING
from restyle.metrics.significance import LEVEL
from restyle.report.comparisons import BASELINE, OVER_SEEDS, over_seeds
from restyle.report.findings import Findings
from restyle.report.glossary import LARGE_MODELS
from restyle.report.layout import Cell, Cells, Number, Table, TableRow, arrow
from restyle.report.results import FIGURES

_SHOWN = ("ar", "nar", "nar-kd-cl", "latent-c-s", "edit", "pretrained", "llm")
PAPERS_OUTPUTS = ("Ma and Li", "Fan et al.")
_SHOWN_BESIDE = ("copy", "append", "delete", *PAPERS_OUTPUTS, "DIRR")
_SHOWN_WITH_OVERALL = ("human", *LARGE_MODELS)
_WORSE = "▽"
_KEY_COLUMNS = ("overall", "acc", "acc_outside", "bleu", "self_bleu", "ppl_gru", "joint")
_TIMED = ("cpu", 1)
"""The device and threads of the headline's times."""


def overall_column(findings: Findings) -> str:
    """Name the column that ranks systems where one figure must."""
    return findings.filled("overall", "joint", "acc")[0]


def content_column(findings: Findings) -> str:
    return findings.filled("bleu", "self_bleu")[0]


def ranking(findings: Findings, *origins: str) -> list[str]:
    """Return the systems of those origins, the best first."""
    scores = findings.measured().loc[findings.systems(*origins), overall_column(findings)]
    return list(scores.sort_values(ascending=False, kind="stable").index)


def best(findings: Findings, origin: str) -> str | None:
    return next(iter(ranking(findings, origin)), None)


def _scores(findings: Findings, systems: Sequence[str], columns: Sequence[str]) -> list[TableRow]:
    cells = Cells(findings)
    return [TableRow(name, cells.origin(name), [cells.score(name, c) for c in columns], name) for name in systems]


def headline_times(findings: Findings) -> dict[str, Number]:
    """Return each timed system's median milliseconds for one sentence, on one thread of the CPU."""
    timings = findings.speed.systems if findings.speed else []
    return {each.system: Number(each.latency_ms.median, 2) for each in timings if (each.device, each.threads) == _TIMED}


def main_variants(findings: Findings) -> list[str]:
    """Return the variants that a short table shows: of many, just the usual ones and the best."""
    variants = list(findings.about.variants)
    if len(variants) <= len(_SHOWN) or set(_SHOWN).isdisjoint(variants):
        return variants
    return [name for name in variants if name in (*_SHOWN, best(findings, "trained"))]


def headline(findings: Findings) -> Table:
    """Build a ranked table of the main variants, the cheap tricks, and the best trained and released systems."""
    shown = {*main_variants(findings), best(findings, "released"), *_SHOWN_BESIDE}
    shown.update(_SHOWN_WITH_OVERALL if findings.filled("overall") else ())
    ranked = ranking(findings, "trained", "released", "yardstick")
    columns = findings.filled(*LEADING, "acc", "acc_outside", content_column(findings), "joint")
    rows = _scores(findings, [system for system in ranked if system in shown], columns)
    title, header = f"The test set of {findings.about.corpus}", ["system", *columns]
    if not findings.speed or not (times := headline_times(findings)):
        return Table(title, header, rows, findings, ranked=True)
    rows = [replace(row, cells=[*row.cells, times.get(row.system)]) for row in rows]
    remarks = [f"ms is the median for one sentence on one thread ({findings.speed.hardware.cpu})."]
    return Table(title, [*header, "ms"], rows, findings, remarks, ranked=True)


def results(findings: Findings) -> Table:
    cells, columns, about = Cells(findings), findings.filled(*FIGURES), findings.about
    rows = _scores(findings, findings.measured().index, columns) + [
        TableRow(system, "quoted", [cells.score(system, column, quoted=True) for column in columns])
        for system in findings.systems("quoted")
    ]
    accuracy = ", ".join(f"{judge} {value:.1f}%" for judge, value in about.source_accuracy.items())
    remarks = [f"The judges are right on the untouched test sources this often: {accuracy}."]
    header = ["system", *(arrow(column, column) for column in columns)]
    return Table(f"Every score on {about.corpus}", header, rows, findings, remarks)


def intervals(findings: Findings) -> Table:
    columns = findings.filled(*_KEY_COLUMNS)
    rows = [
        replace(
            row, cells=[replace(cell, shows="interval") if isinstance(cell, Number) else cell for cell in row.cells]
        )
        for row in _scores(findings, findings.measured().index, columns)
    ]
    remarks = [f"From {findings.about.resamples:,} resamples of the test sentences. They do not cover other seeds."]
    header = ["system", *(arrow(column, column) for column in columns)]
    return Table(f"95% bootstrap intervals on {findings.about.corpus}", header, rows, findings, remarks)


def against_nar(findings: Findings) -> Table | None:
    columns = findings.filled(*_KEY_COLUMNS, "omitted")
    return _differences(findings, "baseline", BASELINE, {column: arrow(column, column) for column in columns})


def against_released(findings: Findings) -> Table | None:
    cells = Cells(findings)
    names = {column: f"{arrow(column, column)} ({cells.rival(column)})" for column in findings.filled(*_KEY_COLUMNS)}
    return _differences(findings, "released", "each column's best released system", names)


def _differences(findings: Findings, against: str, rival: str, names: dict[str, str]) -> Table | None:
    cells = Cells(findings)
    rows = [
        TableRow(system, "trained", [cells.difference(system, column, against, _WORSE) for column in names], system)
        for system in findings.systems("trained")
    ]
    if not (rows := [row for row in rows if any(row.cells)]):
        return None
    remarks = [
        f"p is from a two-sided paired bootstrap of {findings.about.resamples:,} resamples of the test sentences, "
        f"uncorrected for the number of tests. †: better, and {_WORSE}: worse, with p < {LEVEL}, "
        "by the automatic score only."
    ]
    title = f"Differences from {rival} on {findings.about.corpus}"
    return Table(title, ["system", *names.values()], rows, findings, remarks)


def tables_over_seeds(findings: Findings) -> dict[str, Table]:
    """Build the tables of differences again, with the tests that take in the seeds. One seed gives none."""
    if OVER_SEEDS["p"] not in findings.tests:
        return {}
    seeded = replace(findings, tests=over_seeds(findings.tests))
    remarks = [
        f"p is from a two-sided paired test over both the seeds and {findings.about.resamples:,} resamples of the test "
        f"sentences, uncorrected for the number of tests. †: better, and ▽: worse, with p < {LEVEL}, by the automatic "
        "score only."
    ]
    if once := list(findings.scores.query("origin == 'trained' and seeds == 1")["system"]):
        remarks.append(f"These have one seed, whose luck no test can take in: {', '.join(once)}.")
    tables = {"against-nar-seeds": against_nar(seeded), "against-released-seeds": against_released(seeded)}
    return {
        name: replace(table, title=f"{table.title}, over seeds and sentences", remarks=remarks)
        for name, table in tables.items()
        if table
    }


def speed(findings: Findings) -> Table | None:
    if not findings.speed or not findings.speed.systems:
        return None
    rows = []
    for timing in findings.speed.systems:
        latency, throughput = timing.latency_ms, timing.throughput
        cells: list[Cell] = [
            timing.device,
            Number(timing.threads, 0),
            Number(latency.median, 2),
            Number(latency.p95, 2),
        ]
        cells += [Number(throughput.batch, 0), Number(throughput.sentences_per_second, 0)]
        rows.append(TableRow(timing.system, "", cells, timing.system))
    header = ["system", "device", "threads", "median ms ↓", "p95 ms ↓", "batch", "sentences a second ↑"]
    remarks = [f"Milliseconds are for one sentence at a time. Measured on {findings.speed.hardware}."]
    return Table(f"Speed on {findings.about.corpus}", header, rows, findings, remarks)
