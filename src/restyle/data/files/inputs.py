"""What `restyle transfer` reads: its arguments, lines, or a column of a table."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from restyle.core.errors import RestyleError
from restyle.data.files.columns import Column, InputTable, Row
from restyle.data.files.input_file import InputFile, open_source
from restyle.data.files.tables import SUFFIXES, column_texts, read_table, split_name
from restyle.text.documents.passages import (
    HEAD,
    MAX_DOCUMENT,
    Layout,
    Passage,
    is_document,
    may_be_cut_short,
    split_lines,
    split_passages,
)

UNREAD = (".xls", ".xlsb", ".ods", ".docx", ".pdf", ".feather", ".arrow", ".zip", ".tar", ".tgz", ".bz2", ".xz", ".zst")
"""Formats that restyle neither reads nor writes."""


class Input(NamedTuple):
    items: Iterator[tuple[Row, str | Passage]]
    """Each row or line, and the text in it. A document's row is a passage, and has the number of its first line."""
    source: InputFile | None = None
    table: InputTable | None = None
    """Its columns are that of the texts and, if one was named, that of their targets."""
    is_document: bool = False
    again: Callable[[], "Input"] | None = None
    """Reads it once more from its start, where it is a file."""

    def is_waiting(self) -> bool:
        return self.source is not None and not self.is_document and self.source.is_waiting()


@contextmanager
def open_input(
    texts: list[str] | None,
    file: Path | None,
    column: str | None,
    encoding: str,
    plain_quotes: bool,
    sheet: str | None = None,
    to_column: str | None = None,
    layout: Layout = "auto",
) -> Iterator[Input]:
    if name := next(filter(_names_a_file, texts or ()), None):
        advice = f"To rewrite the file, use --input {name}. To rewrite these very words, give them on standard input"
        raise RestyleError(f"'{name}' looks like a file's name. {advice}.")
    if column is None and (sheet is not None or to_column is not None):
        raise RestyleError("--sheet and --to-column are for a table. Name its column of texts with --column.")
    if texts:
        if file or column is not None:
            raise RestyleError("--input and --column are for a file. Leave them out, or leave out the TEXT arguments.")
        yield Input((Row(number, f"{text}\n", {}), text) for number, text in enumerate(texts, 1))
        return
    options = {"--column": column, "--to-column": to_column}
    wanted = [Column([[name]], option) for option, name in options.items() if name is not None]

    def read(source: InputFile) -> Input:
        again = (lambda: read(source.restarted())) if source.is_file else None
        if wanted:
            table = read_table(source, wanted, plain_quotes=plain_quotes, sheet=sheet)
            return Input(column_texts(source, table), source, table, again=again)
        if source.kind:
            raise RestyleError(f"{source.name} is {source.kind}. Name the column to rewrite with --column.")
        if file and split_name(file)[1] in SUFFIXES:
            advice = "Name the column to rewrite with --column or, to rewrite whole lines, give it on standard input"
            raise RestyleError(f"{file} is a table. {advice}.")
        if layout == "document" or (layout == "auto" and _holds_a_document(source)):
            passages = list(_passages(source, layout))
            return Input(iter(passages), source, None, True, lambda: Input(iter(passages), source, None, True))
        return Input(((Row(*line, {}), line.text) for line in source), source, again=again)

    with open_source(None if file == Path("-") else file, encoding) as source:
        yield read(source)


def _holds_a_document(source: InputFile) -> bool:
    """Return whether the input is a document. A slow pipe is taken for lines, unless it starts like one."""
    opening = source.opening(HEAD)
    return is_document(source.opening(HEAD, patient=True) if may_be_cut_short(opening) else opening)


def _passages(source: InputFile, layout: Layout) -> Iterator[tuple[Row, Passage]]:
    pieces, size = [], 0
    for piece in source.pieces():
        pieces.append(piece.raw)
        if (size := size + len(piece.raw)) > MAX_DOCUMENT:
            advice = "Split it or, if each line is a text of its own, add --layout lines"
            raise source.error(piece.number, f"a document may have {MAX_DOCUMENT:,} characters. {advice}")
    number = 1
    for passage in split_passages("".join(pieces), layout):
        yield Row(number, passage.text, {}), passage
        number += len(split_lines(passage.text))


def _names_a_file(text: str) -> bool:
    """Return whether the text is a file that exists, or one word that ends as a file's name does."""
    is_name = len(text.split()) == 1 and split_name(text)[1] in (".txt", *SUFFIXES, *UNREAD)
    return is_name or os.path.isfile(text)  # noqa: PTH113 (A Path raises an error for a long text.)
