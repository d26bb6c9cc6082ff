"""The agreement of the columns with people's ratings, as tables to read."""

from collections.abc import Mapping

import pandas as pd

from restyle.corpora.rated import RATED_SETS
from restyle.metrics.agreement import BESIDE, RATERS, RESAMPLES
from restyle.report.table import grid

_NOTE = (
    f"Spearman's correlation with people's ratings, and its 95% interval from {RESAMPLES:,} resamples of the sources."
)
_FEWEST_SYSTEMS = 5


def _cell(row: pd.Series | None) -> str:
    return "" if row is None else f"{row.spearman:.2f} [{row.low:.2f}, {row.high:.2f}]".replace("-", "−")


def every_column(name: str, table: pd.DataFrame) -> str:
    """One rated set's page."""
    page = [f"# Agreement with the ratings of {RATED_SETS[name].makers}", f"{_NOTE} Held-out half only."]
    for level, rows in table.groupby("level", sort=False):
        cells = rows.assign(cell=rows.apply(_cell, axis=1))
        wide = cells.pivot_table("cell", "column", "aspect", aggfunc="first", fill_value="", sort=False).reset_index()
        page += [f"## By {level} ({rows['size'].max()})", grid(wide.to_numpy().tolist(), list(wide.columns), 1)]
    return "\n\n".join(page) + "\n"


def by_sentence(tables: Mapping[str, pd.DataFrame]) -> str:
    """Each of the four columns beside its older one, and the best older one."""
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
    return f"{grid(lines, header, 2)}\n\n{_NOTE} By sentence, on the held-out halves.\n"


def by_system(tables: Mapping[str, pd.DataFrame]) -> str:
    """How `overall` and `joint` rank the systems of each set that has enough."""
    lines = []
    for name, table in tables.items():
        rows = table[(table["level"] == "system") & (table["aspect"] == "overall")]
        if (count := rows["size"].max()) >= _FEWEST_SYSTEMS:
            found = dict(rows.set_index("column").iterrows())
            lines.append(
                [RATED_SETS[name].makers, str(count), *(_cell(found.get(c)) for c in ("overall", "joint", RATERS))]
            )
    header = ["ratings", "systems", "`overall`", "`joint`", "rater with rater"]
    return f"{grid(lines, header, 1)}\n\n{_NOTE} By system, on the held-out halves.\n"
