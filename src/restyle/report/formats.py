"""A table as Markdown, LaTeX and CSV."""

import csv
import io
import re
from itertools import groupby

import pandas as pd

from restyle.report.escaping import for_latex, for_markdown, for_spreadsheet
from restyle.report.layout import Cell, Number, Row, Table

_EXTRAS = ("sd", "low", "high", "p", "mark")


def header(table: Table) -> list[str]:
    return [table.header[0], *(["origin"] if table.has_origins else []), *table.header[1:]]


def cells(table: Table, row: Row) -> list[Cell]:
    return [row.label, *([row.origin] if table.has_origins else []), *row.cells]


def numeric(table: Table) -> list[bool]:
    """For each column."""
    columns = zip(*(cells(table, row) for row in table.rows), strict=True)
    return [any(isinstance(cell, Number) for cell in column) for column in columns]


def as_markdown(table: Table) -> str:
    def text(cell: Cell, row: Row) -> str:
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
    def text(cell: Cell, row: Row) -> str:
        plain = for_latex(str(cell or ""))
        command = "textbf" if isinstance(cell, Number) and cell.bold else "textit" if row.origin == "quoted" else ""
        return f"\\{command}{{{plain}}}" if plain and command else plain

    sides = ["r" if each else "l" for each in numeric(table)]
    if table.prose:
        count = len(table.header) - 1
        sides[-count:] = [f"p{{{0.6 / count:.2f}\\linewidth}}"] * count
    body, section = [], ""
    for (heading, _), rows in groupby(table.rows, lambda row: (row.section, "" if table.prose else row.origin)):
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
    """Numbers stay numbers: a spread, an interval, a p-value and a mark each get a column."""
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
        columns.append(("training text", [for_spreadsheet(about.training_text) * (row.origin in ours) for row in rows]))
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
