"""Saving a workbook with new texts in one column, and with no copy of the old ones left in it or in its formulas."""

import re
import shutil
from collections.abc import Iterator, Mapping
from copy import deepcopy
from difflib import SequenceMatcher
from itertools import accumulate, chain, pairwise
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree
from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.formula.translate import Translator, TranslatorError
from openpyxl.utils import column_index_from_string, coordinate_to_tuple, get_column_letter, range_boundaries

from restyle.core.errors import RestyleError
from restyle.core.terminal import tell

_AREA = re.compile(
    r"(?:'?(?P<sheet>[^:\[\]]+?)'?!)?\$?(?P<first>[A-Z]{1,3})\$?(?P<row>\d*)(?::\$?(?P<last>[A-Z]{1,3})\$?\d*)?"
)
_READ_ANYWHERE = ("INDIRECT(", "OFFSET(")


class Area(NamedTuple):
    """A range of whole columns of one sheet, counted from 1."""

    sheet: str
    first: int
    last: int

    def meets(self, other: "Area") -> bool:
        return self.sheet == other.sheet and self.first <= other.last and other.first <= self.last


def areas_read(formula: str, sheet: str) -> list[Area] | None:
    """Return the cells that a formula reads, or None if a name, a table, whole rows or INDIRECT could mean any."""
    try:
        tokens = Tokenizer(formula).items
    except (TokenizerError, IndexError):
        return None
    areas = []
    for token in tokens:
        if token.type == Token.FUNC and (token.value.upper().endswith(_READ_ANYWHERE) or ":" in token.value):
            return None
        if token.subtype == Token.RANGE:
            if not (found := _AREA.fullmatch(token.value)) or not (found["row"] or found["last"]):
                return None
            first, last = sorted(map(column_index_from_string, (found["first"], found["last"] or found["first"])))
            areas.append(Area((found["sheet"] or sheet).replace("''", "'").casefold(), first, last))
    return areas


INDEX = "xl/workbook.xml"
MAX_CELL = 32_767
"""Excel's limit on the characters in a cell."""
_ESCAPED = re.compile(r"_(?=x[0-9a-fA-F]{4}_)|[\0-\x08\x0b-\x1f\ufffe\uffff]")
"""A workbook spells what XML cannot hold as _x001B_."""
_CACHES = re.compile(r"xl/(?:charts|drawings|pivotCache|slicerCaches|tables)/[^/]+\.xml")
_PREVIEW = "docProps/thumbnail"
"""A picture of the first sheet."""


class _Cell(NamedTuple):
    row: int
    column: int
    element: Any


class _Formula(NamedTuple):
    fills: Area
    reads: list[Area] | None
    cells: list[Any]


def escape(text: str, row: int) -> str:
    """Return the text as a cell's XML holds it."""
    if len(text := _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", text)) > MAX_CELL:
        raise RestyleError(f"Row {row} has a text of over {MAX_CELL:,} characters, which no cell holds. Write CSV.")
    return text


def save_workbook(
    archive: ZipFile, sheets: Mapping[str, str], title: str, column: int, texts: Mapping[int, str], stream: IO[bytes]
) -> None:
    """Save the workbook with `texts`, by row number, in that column. `sheets` has each sheet's part by its title."""
    parts = [name for name in archive.namelist() if not (texts and name.startswith(_PREVIEW))]
    kinds = etree.fromstring(archive.read("[Content_Types].xml"), etree.XMLParser(resolve_entities=False))
    table = next(
        (each.get("PartName", "")[1:] for each in kinds if "sharedStrings" in each.get("ContentType", "")), None
    )
    changing = [*sheets.values(), INDEX, table, "_rels/.rels", *filter(_CACHES.fullmatch, parts)] if texts else []
    parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
    trees = {name: etree.fromstring(archive.read(name), parser) for name in parts if name in changing}
    before = {name: etree.tostring(tree) for name, tree in trees.items()}
    if texts:
        _rewrite(trees, sheets, Area(title.casefold(), column, column), texts, trees.get(table or ""))
    with ZipFile(stream, "w", ZIP_DEFLATED) as copy:
        for name in parts:
            with archive.open(name) as old, copy.open(name, "w") as new:
                if name in trees and etree.tostring(trees[name]) != before[name]:
                    new.write(etree.tostring(trees[name], encoding="UTF-8", xml_declaration=True, standalone=True))
                else:
                    shutil.copyfileobj(old, new)


def _rewrite(
    trees: dict[str, Any], sheets: Mapping[str, str], target: Area, texts: Mapping[int, str], strings: Any
) -> None:
    cells = {title.casefold(): list(_cells(trees[part])) for title, part in sheets.items()}
    formulas = [formula for title, own in cells.items() for formula in _formulas(title, own)]
    shared = [] if strings is None else strings.findall("{*}si")
    computed = {cell for formula in formulas for cell in formula.cells}
    wanted = [cell for cell in cells[target.sheet] if cell.column == target.first and cell.row in texts]
    if left := sum(cell.element in computed for cell in wanted):
        tell(f"warning: cells whose text comes from a formula keep the formula, and not the rewrite: {left}.")
    renamed = dict(_put(cell, texts[cell.row], shared) for cell in wanted if cell.element not in computed)
    forgotten = _forget_values(formulas, target, shared) if renamed else set()

    used = {cell.element.findtext("{*}v") for own in cells.values() for cell in own if cell.element.get("t") == "s"}
    for index, item in enumerate(shared):
        if str(index) not in used:  # It stays, empty, so that the others keep their numbers.
            item[:] = [etree.Element(item.tag.removesuffix("si") + "t")]
    for name, tree in trees.items():
        _refresh_caches(tree, renamed, forgotten, is_sheet=name in sheets.values())
    for settings in trees[INDEX].iterfind("{*}calcPr"):
        settings.set("fullCalcOnLoad", "1")
    for link in trees.get("_rels/.rels", ()):
        if _PREVIEW in link.get("Target", ""):
            link.getparent().remove(link)


def _cells(sheet: Any) -> Iterator[_Cell]:
    number = 0
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        number, place = int(row.get("r", number + 1)), 0
        for cell in row.iterfind("{*}c"):
            place = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else place + 1
            yield _Cell(number, place, cell)


def _formulas(sheet: str, cells: list[_Cell]) -> Iterator[_Formula]:
    """Yield each formula. An array formula also owns the cells that it spills into, which have only a value."""
    masters: dict[str, Translator] = {}
    by_column: dict[int, dict[int, Any]] = {}
    for row, column, cell in cells:
        by_column.setdefault(column, {})[row] = cell
    for row, column, cell in cells:
        if (formula := cell.find("{*}f")) is None:
            continue
        text, here = f"={formula.text or ''}", f"{get_column_letter(column)}{row}"
        first, top, last, bottom = column, row, column, row
        if formula.get("t") in ("array", "dataTable") and formula.get("ref"):
            first, top, last, bottom = range_boundaries(formula.get("ref"))
        owned = [
            own[number] for place in range(first, last + 1) if (own := by_column.get(place))
            for number in (range(top, bottom + 1) if bottom - top < len(own) else own)
            if top <= number <= bottom and number in own
        ]  # fmt: skip
        try:
            if formula.get("t") == "shared" and formula.text:
                masters[formula.get("si")] = Translator(text, here)
            elif formula.get("t") == "shared":
                text = masters[formula.get("si")].translate_formula(here)
            reads = areas_read(text, sheet)
        except (KeyError, TranslatorError):
            reads = None
        yield _Formula(Area(sheet, first, last), reads, owned)


def _holder(cell: Any, shared: list[Any]) -> Any:
    """Find the element that has the cell's text, whole or in formatted runs. A formula's value has none."""
    return shared[int(cell.findtext("{*}v"))] if cell.get("t") == "s" else cell.find("{*}is")


def _pieces(holder: Any) -> list[Any]:
    return [*holder.iterfind("{*}t"), *holder.iterfind("{*}r/{*}t")]


def _text(cell: Any, shared: list[Any]) -> str:
    holder = _holder(cell, shared)
    return "".join(piece.text or "" for piece in (cell.findall("{*}v") if holder is None else _pieces(holder)))


def _put(cell: _Cell, text: str, shared: list[Any]) -> tuple[str, str]:
    """Write the text into the cell itself. Returns its old text and its new one, as XML holds them."""
    element, space = cell.element, cell.element.tag.removesuffix("c")
    old, new, holder = _text(element, shared), escape(text, cell.row), _holder(element, shared)
    runs = [] if holder is None or holder.find("{*}t") is not None else map(deepcopy, holder.iterfind("{*}r"))
    element[:] = []
    element.set("t", "inlineStr")
    (inline := etree.SubElement(element, f"{space}is")).extend(runs)
    pieces = _pieces(inline) or [etree.SubElement(inline, f"{space}t")]
    cuts = _moved([*accumulate(len(piece.text or "") for piece in pieces[:-1])], old, new)
    for piece, (start, end) in zip(pieces, pairwise([0, *cuts, len(new)]), strict=True):
        piece.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        piece.text = new[start:end]
    return old, new


def _moved(places: list[int], old: str, new: str) -> list[int]:
    """Map each place of the old text to the new one. New words take the format of those that they replace."""
    words = [re.findall(r"\w+|\W", text) for text in (old, new)] if places else [[], []]
    before, after = ([0, *accumulate(map(len, own))] for own in words)
    steps = SequenceMatcher(None, words[0], words[1]).get_opcodes()
    moved = []
    for place in places:
        kind, first, _, start, end = next((step for step in steps if place < before[step[2]]), ("end", 0, 0, -1, -1))
        is_exact = kind == "equal" or place == before[first]
        moved.append(after[start] + (place - before[first]) * (kind == "equal") if is_exact else after[end])
    return moved


def _forget_values(formulas: list[_Formula], changed: Area, shared: list[Any]) -> set[str]:
    """Remove the saved value of each formula that may depend on the changed column. Returns those that were text.

    A spreadsheet computes them again when it opens the file.
    """
    stale, fresh, waiting, forgotten = {changed}, {changed}, formulas, set[str]()
    while fresh:
        hit = [
            each.reads is None or any(area.meets(other) for area in each.reads for other in fresh) for each in waiting
        ]
        found = [formula for formula, is_hit in zip(waiting, hit, strict=True) if is_hit]
        waiting = [formula for formula, is_hit in zip(waiting, hit, strict=True) if not is_hit]
        for cell in (cell for formula in found for cell in formula.cells):
            forgotten.update([_text(cell, shared)] * (cell.get("t") in ("s", "str", "inlineStr")))
            cell[:] = cell.findall("{*}f")
            cell.attrib.pop("t", None)
        fresh = {formula.fills for formula in found} - stale
        stale |= fresh
    return forgotten


def _refresh_caches(tree: Any, renamed: Mapping[str, str], forgotten: set[str], *, is_sheet: bool) -> None:
    """Update the copies of cells' texts in charts, shapes, pivot tables, filters and links. Empty a formula's."""
    new = dict.fromkeys(forgotten, "") | dict(renamed)
    for element in tree.iter("{*}s", "{*}filter", "{*}hyperlink"):
        for name in ("v", "val", "display", "tooltip"):
            if (old := element.get(name)) in new:
                element.set(name, new[old])
    for element in () if is_sheet else chain(tree.iter("{*}v", "{*}pt"), tree.iterfind(".//{*}fld/{*}t")):
        if element.text in new:
            element.text = new[element.text]
    if tree.tag.endswith("}pivotCacheDefinition"):
        tree.set("refreshOnLoad", "1")
