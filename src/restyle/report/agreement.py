"""The agreement of the columns with people's ratings, as tables to read."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path

import pandas as pd

from restyle.data.corpora.rated import RATED_SETS
from restyle.metrics.agreement import BESIDE, RATERS, RESAMPLES
from restyle.metrics.metric import LEADING
from restyle.report.layout import Cell, Number, Table, TableRow
from restyle.report.results import FIGURES
from restyle.text.escaping import markdown_table

_NOTE = (
    f"Spearman's correlation with people's ratings, and its 95% interval from {RESAMPLES:,} resamples of the sources."
)
_FEWEST_SYSTEMS = 5


def _cell(row: pd.Series | None) -> str:
    return "" if row is None else f"{row.spearman:.2f} [{row.low:.2f}, {row.high:.2f}]".replace("-", "−")


def every_column(name: str, table: pd.DataFrame) -> str:
    """Write the page of one rated set, with every column."""
    page = [f"# Agreement with the ratings of {RATED_SETS[name].makers}", f"{_NOTE} Held-out half only."]
    for level, rows in table.groupby("level", sort=False):
        cells = rows.assign(cell=rows.apply(_cell, axis=1))
        wide = cells.pivot_table("cell", "column", "aspect", aggfunc="first", fill_value="", sort=False).reset_index()
        page += [f"## By {level} ({rows['size'].max()})", markdown_table(list(wide.columns), wide.to_numpy().tolist())]
    return "\n\n".join(page) + "\n"


def by_sentence(tables: Mapping[str, pd.DataFrame]) -> str:
    """Tabulate each of the four columns beside its older one, and the best older one."""
    lines = []
    for name, table in tables.items():
        for aspect, rows in table[table["level"] == "sentence"].groupby("aspect", sort=False):
            found = dict(rows.set_index("column").iterrows())
            old = next((column for column in BESIDE[aspect] if column in found), "")
            older = [column for column in found if column not in (*BESIDE, RATERS) and " - " not in column]
            best = max(older, key=lambda column: found[column].spearman)
            named = [f"`{c}` {found[c].spearman:.2f}".replace("-", "−") if c else "" for c in (old, best)]
            gain, raters = found.get(f"{aspect} - {old}"), found.get(RATERS)
            cells = [_cell(found.get(aspect)), named[0], _cell(gain), named[1], _cell(raters)]
            lines.append([RATED_SETS[name].makers, f"`{aspect}`", *cells])
    header = ["ratings", "column", "agreement", "older column", "gain", "best older column", "rater with rater"]
    return f"{markdown_table(header, lines, 2)}\n\n{_NOTE} By sentence, on the held-out halves.\n"


def by_system(tables: Mapping[str, pd.DataFrame]) -> str:
    """Tabulate how `overall` and `joint` rank the systems of each set that has enough."""
    lines = []
    for name, table in tables.items():
        rows = table[(table["level"] == "system") & (table["aspect"] == "overall")]
        if (count := rows["size"].max()) >= _FEWEST_SYSTEMS:
            found = dict(rows.set_index("column").iterrows())
            lines.append(
                [RATED_SETS[name].makers, str(count), *(_cell(found.get(c)) for c in ("overall", "joint", RATERS))]
            )
    header = ["ratings", "systems", "`overall`", "`joint`", "rater with rater"]
    return f"{markdown_table(header, lines, 1)}\n\n{_NOTE} By system, on the held-out halves.\n"


def index(names: Iterable[str]) -> str:
    """Return the index page of a profile's folder of agreement."""
    links = [f"- [{RATED_SETS[name].makers}]({name}.md)" for name in names]
    return "\n".join(["# Agreement with people's ratings", "", *(links or ["No set of ratings suits this grid."])])


def read_sets(paths: Mapping[str, Path]) -> dict[str, pd.DataFrame]:
    """Read the rated sets that have been measured."""
    return {name: pd.read_csv(path) for name, path in paths.items() if path.exists()}


def correlations(tables: Mapping[str, pd.DataFrame], column: str) -> list[float]:
    """Return one column's correlation with people's overall rating of a sentence, in each set."""
    wanted = ["overall", "sentence", column]
    chosen = (table[(table[["aspect", "level", "column"]] == wanted).all(axis=1)] for table in tables.values())
    return [value for rows in chosen for value in rows["spearman"]]


def page_tables(tables: Mapping[str, pd.DataFrame], *, borrowed: bool = False) -> dict[str, Table]:
    """Tabulate every column against every set, by sentence and by system."""
    remarks = [
        "Each figure is Spearman's correlation with the rating that its heading names. The page and the CSV add its "
        f"95% interval, from {RESAMPLES:,} resamples of the sources.",
        "The people rated other systems' outputs, and these are the halves that took no part in choosing the judges.",
        "Higher is closer agreement, also for a column in which lower is better. Bold is the closest.",
        *["These are the project's published figures, and were not measured in this run."] * borrowed,
    ]
    found = {}
    for level, fewest in (("sentence", 0), ("system", _FEWEST_SYSTEMS)):
        columns, sizes = {}, {}
        for aspect, (name, table) in product(LEADING if level == "sentence" else LEADING[:1], tables.items()):
            rows, makers = table[(table["level"] == level) & (table["aspect"] == aspect)], RATED_SETS[name].makers
            if rows["size"].max() >= fewest:
                columns[f"{aspect}, {makers}"], sizes[makers] = _numbers(rows), rows["size"].max()
        lines: dict[str, list[Cell]] = {c: [own.get(c) for own in columns.values()] for c in (*FIGURES, RATERS)}
        if body := [TableRow(column, "", cells) for column, cells in lines.items() if any(cells)]:
            title = f"Agreement with people's ratings, by {level}"
            counts = f"Rated {level}s: {', '.join(f'{size:,} by {makers}' for makers, size in sizes.items())}."
            found[f"agreement-{level}"] = Table(title, ["column", *columns], body, None, [*remarks, counts])
    return found


def _numbers(rows: pd.DataFrame) -> dict[str, Number]:
    numbers = {row.column: Number(row.spearman, 2, low=row.low, high=row.high) for row in rows.itertuples()}
    closest = max((number.value for column, number in numbers.items() if column in FIGURES), default=None)
    return {column: replace(number, bold=number.value == closest) for column, number in numbers.items()}
