"""The parts of the README and the docs that are written from published data."""

import re
from collections.abc import Mapping

from restyle.core.errors import RestyleError

_OPENING = re.compile(r"^<!-- published: *(\S+?) *-->$", re.MULTILINE)
_CLOSING = "<!-- /published -->"
STANDINGS = "standings"
"""In place of a corpus. Its tables are named after corpora, which are published one at a time."""


def block_names(text: str) -> list[str]:
    return _OPENING.findall(text)


def fill_blocks(text: str, tables: Mapping[str, Mapping[str, str]], where: str) -> str:
    """Put `tables[CORPUS][TABLE]` after each line `<!-- published: CORPUS/TABLE -->`, up to its closing line."""
    head, *parts = _OPENING.split(text)
    for name, rest in zip(parts[::2], parts[1::2], strict=True):
        corpus, _, table = name.partition("/")
        if _CLOSING not in rest:
            raise RestyleError(f"{where}: the block {name} has no end. Add the line {_CLOSING}.")
        if corpus in tables and table not in tables[corpus] and corpus != STANDINGS:
            raise RestyleError(f"{where}: {corpus} has no table '{table}'. Choose from: {', '.join(tables[corpus])}.")
        missing = name if corpus == STANDINGS else corpus
        body = tables.get(corpus, {}).get(table, f"`{missing}` has not been published.\n")
        head += f"<!-- published: {name} -->\n\n{body}\n{rest[rest.index(_CLOSING) :]}"
    return head
