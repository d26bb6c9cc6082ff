"""Which columns of a workbook a formula reads."""

import re
from typing import NamedTuple

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils import column_index_from_string

_AREA = re.compile(
    r"(?:'?(?P<sheet>[^:\[\]]+?)'?!)?\$?(?P<first>[A-Z]{1,3})\$?(?P<row>\d*)(?::\$?(?P<last>[A-Z]{1,3})\$?\d*)?"
)
_READ_ANYWHERE = ("INDIRECT(", "OFFSET(")


class Area(NamedTuple):
    """Whole columns of one sheet, counted from 1."""

    sheet: str
    first: int
    last: int

    def meets(self, other: "Area") -> bool:
        return self.sheet == other.sheet and self.first <= other.last and other.first <= self.last


def areas_read(formula: str, sheet: str) -> list[Area] | None:
    """None where it could read any, as it can through a defined name, a table, whole rows or INDIRECT."""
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
