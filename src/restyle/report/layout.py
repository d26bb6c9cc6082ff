"""A table to read, before it has a format."""

from dataclasses import dataclass, field

import pandas as pd

from restyle.report.findings import Findings
from restyle.report.resampling import BETTER, mark
from restyle.report.table import SPREAD_NOTE, decimals, with_spread
from restyle.report.variants import training_note

_ORIGINS = {
    "yardstick": "A yardstick is a trivial system, or a human reference.",
    "released": "Released rows are other authors' outputs, from their own training text, scored here.",
    "quoted": "Quoted rows are copied from a paper, with its judges, and were not measured here.",
}


@dataclass(frozen=True)
class Number:
    value: float
    places: int = 1
    sd: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    mark: str = ""
    bold: bool = False
    signed: bool = False
    shows: str = ""
    """The detail to print too, "interval" or "p". The CSV always has both."""

    def __str__(self) -> str:
        text = with_spread(self.value, self.sd, self.places)
        if self.signed and not round(self.value, self.places):
            text = text.lstrip("-")
        elif self.signed and self.value > 0:
            text = f"+{text}"
        text += self.mark
        if self.shows == "interval":
            text += f" {self.interval()}"
        elif self.shows == "p":
            text += f" ({self.p_text()})"
        return text.replace("-", "−")

    def details(self) -> str:
        parts = [] if self.low is None else [f"95% interval {self.interval()}"]
        return ", ".join(parts + ([] if self.p is None else [self.p_text()]))

    def interval(self) -> str:
        return f"[{self.low:.{self.places}f}, {self.high:.{self.places}f}]"

    def p_text(self) -> str:
        return "p < 0.001" if self.p is not None and self.p < 0.001 else f"p = {self.p:.3f}"


Cell = Number | str | None


@dataclass(frozen=True)
class Row:
    label: str
    origin: str
    cells: list[Cell]
    system: str = ""
    """For a trained row, whose steps the table names."""
    section: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    """Over the labels, and then over each cell. Each format adds the origins."""
    rows: list[Row]
    findings: Findings | None
    """None for a table that is about no corpus's run."""
    remarks: list[str] = field(default_factory=list)
    prose: bool = False
    """Whether the cells are sentences."""
    warning: str = ""
    """Goes into every format, the CSV too."""
    judges: str = ""
    """Which judge gave each column of the measured rows."""
    quoted_judges: str = ""

    @property
    def has_origins(self) -> bool:
        return any(row.origin for row in self.rows)

    def notes(self) -> str:
        if not self.findings:
            return " ".join(self.remarks)
        about, systems = self.findings.about, {row.system for row in self.rows}
        variants = {name: variant for name, variant in about.variants.items() if name in systems}
        origins = [text for name, text in _ORIGINS.items() if any(row.origin == name for row in self.rows)]
        notes = [*filter(None, [self.warning]), *self.remarks]
        if self.judges:
            notes.append(f"Judges: {self.judges}.")
        if self.quoted_judges and any(row.origin == "quoted" for row in self.rows):
            notes.append(f"Under the same headings, the quoted rows were judged by {self.quoted_judges}.")
        notes.append(training_note(about.training_text, variants))
        if any(isinstance(cell, Number) and cell.sd is not None for row in self.rows for cell in row.cells):
            notes.append(SPREAD_NOTE)
        if variants:
            seeds, counts = len(about.seeds), self.findings.measured()["seeds"]
            fewer = "".join(f"; {name} has only {counts[name]:.0f}" for name in variants if counts[name] < seeds)
            notes.append(f"Profile {about.profile}, {seeds} seed{'s' * (seeds > 1)}{fewer}.")
        return " ".join(notes + origins)


class Cells:
    """Looks a system's figures up in the findings."""

    def __init__(self, findings: Findings) -> None:
        self._scores = {(row["system"], row["origin"] == "quoted"): row for row in findings.scores.to_dict("records")}
        self._intervals = {(row["system"], row["column"]): row for row in findings.intervals.to_dict("records")}
        self._tests = {(row["system"], row["column"], row["against"]): row for row in findings.tests.to_dict("records")}

    def origin(self, system: str) -> str:
        return self._scores[system, False]["origin"]

    def score(self, system: str, column: str, *, quoted: bool = False) -> Number | None:
        row = self._scores[system, quoted]
        if pd.isna(row[column]):
            return None
        spread, interval = row[f"{column}_sd"], {} if quoted else self._intervals.get((system, column), {})
        spread = None if pd.isna(spread) else spread
        return Number(row[column], decimals(column), spread, interval.get("low"), interval.get("high"))

    def difference(self, system: str, column: str, against: str, worse: str = "") -> Number | None:
        """With † where the system is significantly the better, and `worse` where it is significantly the worse."""
        if not (test := self._tests.get((system, column, against))):
            return None
        gap, low, high, p = test["difference"], test["low"], test["high"], test["p"]
        return Number(gap, decimals(column), None, low, high, p, mark(column, gap, p, worse), signed=True, shows="p")

    def rival(self, column: str) -> str | None:
        """The best released system."""
        return next((test["rival"] for key, test in self._tests.items() if key[1:] == (column, "released")), None)


def arrow(name: str, column: str) -> str:
    return name + {1: " ↑", -1: " ↓"}.get(BETTER.get(column, 0), "")
