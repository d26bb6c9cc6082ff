"""A table to read, and writing it as Markdown, LaTeX and CSV."""

import csv
import io
import re
from dataclasses import dataclass, field
from itertools import groupby

import pandas as pd

from restyle.metrics.metric import BETTER
from restyle.metrics.significance import format_p
from restyle.report.comparisons import mark
from restyle.report.findings import Findings
from restyle.report.glossary import crediting
from restyle.report.quoted import other_test_note
from restyle.report.results import SPREAD_NOTE, SPREADS, decimals, training_note, training_text_of, with_spread
from restyle.text.escaping import for_latex, for_markdown, for_spreadsheet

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
        elif self.shows == "p" and self.p is not None:
            text += f" ({format_p(self.p)})"
        return text.replace("-", "−")

    def details(self) -> str:
        parts = [] if self.low is None else [f"95% interval {self.interval()}"]
        return ", ".join(parts + ([] if self.p is None else [format_p(self.p)]))

    def interval(self) -> str:
        return f"[{self.low:.{self.places}f}, {self.high:.{self.places}f}]"


Cell = Number | str | None


@dataclass(frozen=True)
class TableRow:
    label: str
    origin: str
    cells: list[Cell]
    system: str = ""
    """A trained row names its system, so that the table can give its steps."""
    section: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    """The first heading stands over the labels, and the rest over the cells. Each format adds the origins."""
    rows: list[TableRow]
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
    ranked: bool = False

    @property
    def has_origins(self) -> bool:
        return any(row.origin for row in self.rows)

    @property
    def grouped(self) -> bool:
        """Whether a rule may part the origins. The rows of a ranked table, or of examples, mix them."""
        return not self.prose and not self.ranked

    def notes(self) -> str:
        if not self.findings:
            return " ".join(self.remarks)
        about, systems = self.findings.about, {row.system for row in self.rows}
        variants = {name: variant for name, variant in about.variants.items() if name in systems}
        shown = {row.origin for row in self.rows}
        origins = [crediting(about, text) for name, text in _ORIGINS.items() if name in shown]
        notes = [*filter(None, [self.warning]), *self.remarks]
        if "quoted" in shown and (other_test := other_test_note(about.sizes)):
            notes.insert(0, other_test)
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
    """A lookup of a system's figures in the findings."""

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
        spread, interval = row[SPREADS[column]], {} if quoted else self._intervals.get((system, column), {})
        spread = None if pd.isna(spread) else spread
        return Number(row[column], decimals(column), spread, interval.get("low"), interval.get("high"))

    def difference(self, system: str, column: str, against: str, worse: str = "") -> Number | None:
        """Return the difference, with † if the system is significantly better, and `worse` if significantly worse."""
        if not (test := self._tests.get((system, column, against))):
            return None
        gap, low, high, p = test["difference"], test["low"], test["high"], test["p"]
        return Number(gap, decimals(column), None, low, high, p, mark(column, gap, p, worse), signed=True, shows="p")

    def rival(self, column: str) -> str | None:
        """Return the best released system."""
        return next((test["rival"] for key, test in self._tests.items() if key[1:] == (column, "released")), None)


def arrow(name: str, column: str) -> str:
    return name + {1: " ↑", -1: " ↓"}.get(BETTER.get(column, 0), "")


_EXTRAS = ("sd", "low", "high", "p", "mark")


def header(table: Table) -> list[str]:
    return [table.header[0], *(["origin"] if table.has_origins else []), *table.header[1:]]


def cells(table: Table, row: TableRow) -> list[Cell]:
    return [row.label, *([row.origin] if table.has_origins else []), *row.cells]


def numeric(table: Table) -> list[bool]:
    """Return whether each column holds numbers."""
    columns = zip(*(cells(table, row) for row in table.rows), strict=True)
    return [any(isinstance(cell, Number) for cell in column) for column in columns]


def as_markdown(table: Table) -> str:
    def text(cell: Cell, row: TableRow) -> str:
        # A number's brackets hold no link, and are easier to read unescaped.
        plain = str(cell) if isinstance(cell, Number) else for_markdown(cell or "")
        emphasis = "**" if isinstance(cell, Number) and cell.bold else "*" if row.origin == "quoted" else ""
        return plain and f"{emphasis}{plain}{emphasis}"

    lines = []
    for section, rows in groupby(table.rows, lambda row: row.section):
        lines += [[f"**{for_markdown(section)}**", *[""] * (len(header(table)) - 1)]] if section else []
        lines += [[text(cell, row) for cell in cells(table, row)] for row in rows]
    names, sides = list(map(for_markdown, header(table))), ["right" if each else "left" for each in numeric(table)]
    grid = pd.DataFrame(lines, columns=names).to_markdown(index=False, disable_numparse=True, colalign=sides)
    return f"{grid}\n\n{for_markdown(f'{table.title}. {table.notes()}')}\n"


def as_latex(table: Table) -> str:
    def text(cell: Cell, row: TableRow) -> str:
        plain = for_latex(str(cell or ""))
        command = "textbf" if isinstance(cell, Number) and cell.bold else "textit" if row.origin == "quoted" else ""
        return f"\\{command}{{{plain}}}" if plain and command else plain

    sides = ["r" if each else "l" for each in numeric(table)]
    if table.prose:
        count = len(table.header) - 1
        sides[-count:] = [f"p{{{0.6 / count:.2f}\\linewidth}}"] * count
    body, section = [], ""
    for (heading, _), rows in groupby(table.rows, lambda row: (row.section, row.origin * table.grouped)):
        body.append(r"\midrule")
        if heading != section:
            section = heading
            body.append(f"\\multicolumn{{{len(sides)}}}{{l}}{{\\textbf{{{for_latex(heading)}}}}} \\\\")
        body += [" & ".join(text(cell, row) for cell in cells(table, row)) + r" \\" for row in rows]
    lines = [
        "% Needs the packages booktabs and graphicx.",
        r"\begin{table*}",
        r"\centering\small",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        f"\\begin{{tabular}}{{{''.join(sides)}}}",
        r"\toprule",
        " & ".join(map(for_latex, header(table))) + r" \\",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        f"\\caption{{{for_latex(f'{table.title}. {table.notes()}')}}}",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def as_csv(table: Table) -> str:
    """Write the table as CSV with plain numbers: a spread, an interval, a p-value and a mark each get a column."""
    rows = table.rows
    columns = [("section", [for_spreadsheet(row.section) for row in rows])] if rows[0].section else []
    names = [re.sub(" [↑↓]", "", name) for name in header(table)]
    for name, column in zip(names, zip(*(cells(table, row) for row in rows), strict=True), strict=True):
        columns.append((name, [_field(cell, "value") for cell in column]))
        for extra in _EXTRAS:
            if any(values := [_field(cell, extra) for cell in column]):
                columns.append((f"{name} {extra}", values))
    if table.findings:
        about, ours = table.findings.about, {"trained", "yardstick", ""}
        texts = (training_text_of(row.system, about.training_text) * (row.origin in ours) for row in rows)
        columns.append(("training text", list(map(for_spreadsheet, texts))))
        if any(steps := [variant.steps if (variant := about.variants.get(row.system)) else "" for row in rows]):
            columns.append(("steps", steps))
    if table.warning:
        columns.append(("warning", [table.warning] * len(rows)))
    if table.judges or table.quoted_judges:
        quoted = table.quoted_judges or "the paper's own judges"
        columns.append(("judged by", [quoted if row.origin == "quoted" else table.judges for row in rows]))
    text = io.StringIO()
    lines = zip(*([for_spreadsheet(name), *values] for name, values in columns), strict=True)
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()


def _field(cell: Cell, name: str) -> str:
    if not isinstance(cell, Number):
        return for_spreadsheet(cell or "") if name == "value" else ""
    value = getattr(cell, name)
    if value is None or isinstance(value, str):
        return value or ""
    return f"{value:.{4 if name == 'p' else cell.places}f}"
