"""Matching filled sheets with their key, and finding every cell at fault."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from restyle.core.errors import RestyleError
from restyle.report.ratings.key import ASPECTS, ID, REWRITE, SCALE, Key
from restyle.report.ratings.sheets import Cell, Sheet, find_sheets, read_sheets
from restyle.text.tokens import fingerprint

_Rows = dict[str, list[dict[str, Cell]]]
"""Rows are keyed by id. One stands more than once where a rater kept a copy, or saved two formats."""


class SheetFaults(RestyleError):
    def __init__(self, faults: list[str]) -> None:
        super().__init__(f"Nothing was scored. Mend the sheets: {len(faults):,} fault{'s' * (len(faults) > 1)}.")
        self.faults = faults


class CollectedRatings(NamedTuple):
    scores: dict[int, list[list[int]]]
    """For each rater's number, a score for each aspect of each of the key's rewrites."""
    made_up: bool


def collect(key: Key, paths: Sequence[Path], encoding: str = "utf-8", plain_quotes: bool = False) -> CollectedRatings:
    """Collect the ratings of the raters who have a sheet among these files and folders. Each must be complete."""
    sheets: list[Sheet] = []
    faults: list[str] = []
    files = dict.fromkeys(file for path in paths for file in find_sheets(path))
    if not files:
        raise RestyleError(f"There are no sheets in {', '.join(map(str, paths))}.")
    for file in files:
        try:
            sheets += read_sheets(file, encoding, plain_quotes)
        except RestyleError as error:
            faults.append(str(error))
    # Fullest first, so that a gap is named in the rater's file, and not in the blank one beside it.
    sheets.sort(key=lambda sheet: -sum(map(_is_rated, sheet.rows)))
    rows = _match(key, sheets, faults)

    scores = {}
    for rater in range(key.raters):
        ids = [rewrite.ids[rater] for rewrite in key.rewrites]
        if not (theirs := [row for name in ids for row in rows[name]]):
            continue
        if not any(map(_is_rated, theirs)):
            faults.append(f"{theirs[0][ID].file} has no ratings. Put the filled sheet beside it, or leave it out.")
            continue
        fullest = next(row for row in theirs if _is_rated(row))[ID].file
        given = {name: _scores(name, rows[name], fullest, faults) for name in sorted(ids)}
        scores[rater + 1] = [given[name] for name in ids]
    if faults:
        raise SheetFaults(faults)
    return CollectedRatings(scores, any(sheet.made_up for sheet in sheets))


def _match(key: Key, sheets: Sequence[Sheet], faults: list[str]) -> _Rows:
    texts = {name: fingerprint(rewrite.text) for rewrite in key.rewrites for name in rewrite.ids}
    known = set(texts.values())
    rows: _Rows = defaultdict(list)
    for sheet in sheets:
        if not any(row[ID].text.lower() in texts for row in sheet.rows):
            faults.append(f"{sheet.name} has none of this key's ids. Is it from another export?")
            continue
        for row in sheet.rows:
            if (name := row[ID].text.lower()) in texts:
                rows[name].append(row)
                # Text that a spreadsheet has mangled does no harm. Another row's text means that columns have slipped.
                if REWRITE in row and (text := fingerprint(row[REWRITE].text)) != texts[name] and text in known:
                    cause = f"this is not the rewrite of {name}. Were only some columns sorted?"
                    faults.append(f"{row[REWRITE].place}: {cause}")
            elif _is_rated(row) and REWRITE in row and row[REWRITE].text:  # Else a note or a row of totals.
                cause = f"'{row[ID].text[:40]}' is not an id in the key" if name else "the id is missing"
                faults.append(f"{row[ID].place}: {cause}.")
    return rows


def _scores(name: str, copies: list[dict[str, Cell]], file: str, faults: list[str]) -> list[int]:
    if not copies:
        faults.append(f"{file}: no row has the id {name}.")
        return []
    scores = []
    for aspect in ASPECTS:
        given: dict[int, Cell] = {}
        if not (filled := [row[aspect] for row in copies if row[aspect].text]):
            faults.append(f"{copies[0][aspect].place}: {aspect} is missing.")
        for cell in filled:
            if score := _score(cell.text):
                given.setdefault(score, cell)
            else:
                wanted = f"a whole number from {SCALE[0]} to {SCALE[-1]}"
                faults.append(f"{cell.place}: {aspect} is '{cell.text[:40]}', and must be {wanted}.")
        if len(given) > 1:
            places = " and ".join(f"{score} in {cell.place}" for score, cell in given.items())
            faults.append(f"{name} has {aspect} {places}. Keep one copy, and give each rater a sheet of their own.")
        scores += list(given)
    return scores


def _score(text: str) -> int | None:
    """Read a score such as 4, 4.0 or 4,0, in any script's digits."""
    try:
        number = float(text.removeprefix("'").replace(",", "."))
    except ValueError:
        return None
    return int(number) if number in SCALE else None


def _is_rated(row: dict[str, Cell]) -> bool:
    return any(row[aspect].text for aspect in ASPECTS)
