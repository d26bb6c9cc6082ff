"""Drawing the sentences of a study, and writing each rater's instructions and shuffled sheet.

A sheet is a workbook because CSV has no way to say that a cell is text.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from random import Random
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from restyle.core.errors import RestyleError
from restyle.core.storage import whole_folder, write_json, write_lines
from restyle.data.corpus import Example
from restyle.report.ratings.key import (
    ASPECTS,
    FORMAT,
    ID,
    KEY,
    REWRITE,
    SCALE,
    SHEETS,
    SOURCE,
    TARGET,
    Key,
    RatedRewrite,
    RatedSentence,
)
from restyle.report.ratings.outputs import NOTHING, UNKNOWN, Outputs, as_rated, read_outputs
from restyle.text.tokens import Tokenizer

QUESTIONS = {
    "style": "Does the rewrite have the target style? 5: clearly. 3: neutral or mixed. 1: clearly not.",
    "content": (
        "Style aside, does the rewrite say what the original says? "
        "5: all of it, and nothing new. 3: the same subject, with details lost or added. 1: something else."
    ),
    "fluency": (
        "Read alone, is the rewrite grammatical and natural? "
        "5: a person could have written it. 3: it has mistakes, but is understood. 1: it cannot be understood."
    ),
}


def instructions(key: Key, tokenizer: Tokenizer) -> list[str]:
    """Write the raters' instructions, as paragraphs that name no system."""
    text = " ".join(rewrite.text for rewrite in key.rewrites) + " ".join(s.source for s in key.sentences)
    marks = {
        tokenizer.number: "stands for any number. It is no mistake, and nor is a mark like it in an original",
        UNKNOWN: "stands for a word that the writer failed to give",
        NOTHING: "means that the rewrite is empty: give it 1 for all three",
    }
    return [
        "How to rate",
        "Each row of the tab Ratings has an original sentence, a target style, and a rewrite that should say the same "
        "in that style. The rewrites of one sentence stand together, in a random order.",
        "Give every rewrite three whole numbers from 1 (worst) to 5 (best). Judge each question apart from the others: "
        "a rewrite that only repeats the original keeps all its content, whatever its style.",
        *(f"{aspect.capitalize()}. {question}" for aspect, question in QUESTIONS.items()),
        "All text is in lower case, without a closing full stop or exclamation mark. "
        "Ignore that, and the spaces around punctuation.",
        *(f"The mark {mark} {meaning}." for mark, meaning in marks.items() if mark and mark in text),
        "The sentences come from real text, and some may be offensive. Work alone, and on your own sheet only.",
        "You may sort whole rows, and add columns for notes. Leave the ids and the headings as they are. "
        "Save the file as .xlsx, or the tab Ratings as CSV.",
    ]


_WIDTHS = {ID: 15, SOURCE: 55, TARGET: 14, REWRITE: 55} | dict.fromkeys(ASPECTS, 10)
_WRAPPED = Alignment(wrap_text=True, vertical="top")
_RULE = Border(top=Side(style="thin"))
_ESCAPE = re.compile(r"_(?=x[0-9a-fA-F]{4}_)")
"""A workbook spells the character A as _x0041_."""


def write_workbook(path: Path, key: Key, rater: int, instructions: Sequence[str]) -> None:
    """Write a rater's workbook. The ratings are the first and open tab, which a spreadsheet saves as CSV."""
    book = Workbook()
    book.active.title = "Ratings"
    _write_rows(book.active, key, rater)
    tab = book.create_sheet("Instructions")
    tab.column_dimensions["A"].width = 120
    for row, paragraph in enumerate(instructions, 1):
        _put_text(tab.cell(row, 1), paragraph)
    tab["A1"].font = Font(bold=True)
    book.save(path)


def _write_rows(tab: Any, key: Key, rater: int) -> None:
    rows = sorted(
        (rewrite.ids[rater], sentence.source, sentence.to, rewrite.text)
        for sentence in key.sentences
        for rewrite in sentence.rewrites
    )
    for column, (name, width) in enumerate(_WIDTHS.items(), 1):
        letter = get_column_letter(column)
        tab.cell(1, column, name).font = Font(bold=True)
        tab.column_dimensions[letter].width = width
        if name in ASPECTS:
            tab.add_data_validation(_whole_score(name, f"{letter}2:{letter}{len(rows) + 1}"))
    for index, row in enumerate(rows):
        for column, text in enumerate(row, 1):
            _put_text(tab.cell(index + 2, column), text)
        if row[1:3] != rows[index - 1][1:3]:
            for column in range(1, len(_WIDTHS) + 1):
                tab.cell(index + 2, column).border = _RULE
    tab.freeze_panes = "A2"


def _whole_score(aspect: str, cells: str) -> DataValidation:
    return DataValidation(
        sqref=cells,
        type="whole",
        operator="between",
        formula1=SCALE[0],
        formula2=SCALE[-1],
        allow_blank=True,
        showInputMessage=True,
        prompt=QUESTIONS[aspect],
        showErrorMessage=True,
        error=f"Give a whole number from {SCALE[0]} to {SCALE[-1]}.",
    )


def _put_text(cell: Any, text: str) -> None:
    cell.value = _ESCAPE.sub("_x005F_", text)
    # The type makes it text now. The format and the prefix keep it so after a rater opens the cell and leaves it.
    cell.data_type, cell.number_format, cell.quotePrefix, cell.alignment = "s", "@", True, _WRAPPED


_CONSONANTS = "bcdfghjkmnpqrstv"
"""No spreadsheet takes a run of these for a number or a month."""


def export(
    corpus: Path,
    out: Path,
    *,
    systems: Sequence[str] = (),
    sentences: int = 100,
    raters: int = 3,
    seed: int = 1,
    model_seed: int | None = None,
) -> Key:
    """Write a study of data/PROFILE/CORPUS to a new or empty folder: a sheet for each rater, and their key."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise RestyleError(f"{out} is not an empty folder, and may hold ratings. Choose a new one with --out.")
    outputs = read_outputs(corpus, systems, model_seed)
    key = Key(
        format=FORMAT,
        corpus=corpus.resolve().name,
        profile=corpus.resolve().parent.name,
        seed=seed,
        model_seed=outputs.model_seed,
        raters=raters,
        systems=list(outputs.systems),
        sentences=_blinded(outputs, draw(outputs.examples, sentences, seed), raters, seed),
    )
    text = instructions(key, outputs.tokenizer)
    with whole_folder(out / SHEETS) as draft:
        for rater in range(raters):
            write_workbook(draft / f"rater-{rater + 1}.xlsx", key, rater, text)
        write_lines(draft / "instructions.md", ["\n\n".join(text)])
        write_json(out / KEY, key.model_dump())
    return key


def draw(examples: Mapping[int, Example], count: int, seed: int) -> list[int]:
    """Draw the lines of `count` examples, from each direction in turn for as long as it has any."""
    if count > len(examples):
        raise RestyleError(f"Only {len(examples)} test sentences can be rated, not {count}. Lower --sentences.")
    directions = defaultdict(list)
    for line in Random(seed).sample(list(examples), len(examples)):
        directions[examples[line].style, examples[line].to].append(line)
    in_turn = [line for line in chain(*zip_longest(*directions.values())) if line is not None]
    return sorted(in_turn[:count])


def _blinded(outputs: Outputs, lines: list[int], raters: int, seed: int) -> list[RatedSentence]:
    writers: dict[int, dict[str, list[str]]] = {line: defaultdict(list) for line in lines}
    for line in lines:
        for system, texts in outputs.systems.items():
            writers[line][as_rated(texts[line], outputs.tokenizer)].append(system)
    # From here on only the texts count, so neither order nor ids can depend on who wrote what.
    ids = _ids({line: sorted(texts) for line, texts in writers.items()}, raters, seed)
    return [
        RatedSentence(
            line=line,
            source=as_rated(outputs.examples[line].source, outputs.tokenizer),
            style=outputs.examples[line].style,
            to=outputs.examples[line].to,
            rewrites=[
                RatedRewrite(text=text, systems=names, ids=ids[line, text]) for text, names in writers[line].items()
            ],
        )
        for line in lines
    ]


def _ids(texts: dict[int, list[str]], raters: int, seed: int) -> dict[tuple[int, str], list[str]]:
    """Make ids of the form STUDY-RATER-ROW, so a sheet is known whatever its name, and refused by another key."""
    digest = hashlib.sha256(json.dumps([seed, texts]).encode()).digest()
    study = "".join(_CONSONANTS[byte % len(_CONSONANTS)] for byte in digest[:5])
    width = len(str(sum(map(len, texts.values()))))
    ids, random = defaultdict(list), Random(digest)
    for rater in range(1, raters + 1):
        lines = random.sample(list(texts), len(texts))
        rows = [(line, text) for line in lines for text in random.sample(texts[line], len(texts[line]))]
        for number, row in enumerate(rows, 1):
            ids[row].append(f"{study}-{rater}-{number:0{width}}")
    return ids
