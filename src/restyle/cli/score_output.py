"""What `restyle score` prints and writes."""

import csv
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import shorten
from typing import Any

from restyle.core.storage import whole_file
from restyle.core.terminal import printable
from restyle.metrics.metric import CLASSIC_COLUMNS, LEADING, QUALITY
from restyle.metrics.scoring import SystemScores
from restyle.metrics.significance import format_p
from restyle.text.escaping import for_spreadsheet

Results = Mapping[str, SystemScores]
_SHOWN = 200
"""At most this many characters of a sentence are printed."""


def print_json(results: Results) -> None:
    """Print the scores as JSON. One system is one object, and several are an object by name."""
    objects = {name: _as_object(result) for name, result in results.items()}
    print(json.dumps(objects if len(objects) > 1 else next(iter(objects.values())), indent=2))


def _as_object(result: SystemScores) -> dict[str, Any]:
    scored = sum(bool(sentence.source) for sentence in result.sentences)
    more = {"sentences": scored, "signatures": result.signatures, "copy": result.copy}
    return {**result.columns, **more, **({"p": result.p} if result.p else {})}


def print_tables(results: Results) -> None:
    first = next(iter(results.values()))
    words, leading = ([column for column in some if column in first.signatures] for some in (CLASSIC_COLUMNS, LEADING))
    if len(results) > 1:
        _print_grid(results, [*leading, *words])
        print("\np is from a two-sided paired bootstrap of the sentences, against the first system.\n")
        for column in (*leading, *words):
            print(f"{column:<13}{first.signatures[column]}")
        return
    for column in words:
        print(f"{column:<13}{_figure(first.columns[column], column):>9}  {first.signatures[column]}")
    if not leading:
        return
    print(f"\n{'':<13}{'outputs':>9}{'copying':>9}")
    for column in (*leading, *["bleu"] * ("bleu" in words)):
        figures = "".join(f"{_figure(scores[column], column):>9}" for scores in (first.columns, first.copy))
        print(printable(f"{column:<13}{figures}  {first.signatures[column] * (column in leading)}".rstrip()))
    print("\nThe worst sentences:")
    for sentence in first.worst():
        print(f"line {sentence.line}: " + ", ".join(f"{column} {getattr(sentence, column):.0f}" for column in leading))
        for label, text in (("source", sentence.source), ("output", sentence.output)):
            print(f"  {label}: {printable(shorten(text, _SHOWN, placeholder=' …'))}")


def _print_grid(results: Results, columns: Sequence[str]) -> None:
    def cell(result: SystemScores, column: str) -> str:
        test = f" ({format_p(result.p[column])})" if column in result.p else ""
        return _figure(result.columns[column], column) + test

    copy = next(iter(results.values())).copy
    rows = [["", *map(printable, results), "copying"]]
    rows += [[c, *(cell(result, c) for result in results.values()), _figure(copy[c], c)] for c in columns]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    for label, *cells in rows:
        print(label.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")


def _figure(value: float | None, column: str) -> str:
    return "" if value is None else f"{value:.{3 if column.endswith('wmd') else 2}f}"


def write_sentences(results: Results, path: Path) -> None:
    """Write a row for each sentence of each system. Columns that need a target style are left out without one."""
    targeted = any(sentence.to for sentence in next(iter(results.values())).sentences)
    texts = ["source", "output", *["to"] * targeted]
    scores = QUALITY if targeted else ("meaning", "fluency")
    with whole_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow([*["system"] * (len(results) > 1), "line", *texts, *scores])
        for name, result in results.items():
            for sentence in result.sentences:
                row = sentence._asdict()
                cells = [*(for_spreadsheet(row[text]) for text in texts), *(_figure(row[c], c) for c in scores)]
                writer.writerow([*[for_spreadsheet(name)] * (len(results) > 1), sentence.line, *cells])
