"""A user's texts and their styles, from a table or from a folder of STYLE.txt files."""

import shutil
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import regex

from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.data.corpora.settings import FilesData
from restyle.data.files.columns import Column, Row, as_text, column_key, listed
from restyle.data.files.input_file import InputFile, open_source
from restyle.data.files.tables import SUFFIXES, cell_text, read_table, split_name
from restyle.text.styles import cell_style, style_name

MAX_STYLES = 50
MIN_TEXTS = 5
"""Different texts of each style."""

TEXT_NAMES = [["text", "sentence"], ["review", "content", "comment", "message", "body", "utterance", "tweet"]]
STYLE_NAMES = [["style", "label"], ["sentiment", "polarity", "tone", "class", "category"]]
_REFERENCE = regex.compile(r"ref(?:erence)?s?[ _.-]?\d*")
_ABOUT = regex.compile(r"(?i)[\W\d_]*(?:(?:read[ _-]?me|licen[cs]es?|copying|changelog|citation)(?:[\W\d_].*)?|notes)")
"""The name of a file that describes a folder's texts."""
_SPLITS = {"": None, "train": "train", "dev": "dev", "valid": "dev", "validation": "dev", "test": "test"}

_USUAL_CONFLICTS = 0.02
"""A short text can rightly have several styles, so up to this share of such texts gets no warning."""


class Labelled(NamedTuple):
    text: str
    style: str
    file: str
    line: int
    split: str | None = None
    """"train", "dev" or "test", where the user chose."""
    to: str | None = None
    references: tuple[str, ...] = ()
    unit: str = "line"

    def error(self, cause: str) -> RestyleError:
        return RestyleError(f"{self.file}, {self.unit} {self.line}: {cause}.")


def read_labelled(settings: FilesData, *, splits: bool = False) -> list[Labelled]:
    """Read every text. With `splits`, also the user's own choice of dev and test text, and its references."""
    path, texts = Path(settings.path).expanduser(), list[Labelled]()
    files = _files(path, splits)
    if path.is_dir() and (unread := [file.name for file in _entries(path) if file not in files]):
        tell(f"warning: left out of {path}: {listed(unread)}. A style's texts go in STYLE.txt, one on each line.")
    for file in files:
        stem, suffix = split_name(file)
        with open_source(file, settings.encoding) as source:
            if file == path:
                texts += _read_table(source, settings, splits, None)
            elif suffix in SUFFIXES:
                texts += _read_table(source, settings, splits, stem.lower())
            else:
                style, filled = style_name(stem), (line for line in source if line.text.strip())
                if not (lines := [Labelled(line.text, style, source.name, line.number) for line in filled]):
                    raise RestyleError(f"{file} is empty. Give it a text a line, or remove it.")
                texts += lines
    texts = [text._replace(text=clean) for text in texts if (clean := _clean(text.text))]
    _check_styles(texts, path)
    _warn_of_conflicts(texts)
    return texts


def copy_labelled(settings: FilesData, copy: Path) -> None:
    """Copy the file, or just those files of the folder that are read."""
    path = Path(settings.path).expanduser()
    if path.is_dir():
        copy.mkdir()
    for file in _files(path, splits=True):
        shutil.copyfile(file, copy / file.relative_to(path))


def _files(path: Path, splits: bool) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [file for file in _entries(path) if file.is_file() and _is_read(*split_name(file), splits)]


def _entries(folder: Path) -> list[Path]:
    """List a folder, without hidden files and the locks of programs that have a file open."""
    return [file for file in sorted(folder.iterdir()) if not file.name.startswith((".", "~$"))]


def _is_read(stem: str, suffix: str, splits: bool) -> bool:
    if suffix == ".txt":
        return not _ABOUT.fullmatch(stem)
    return splits and stem.lower() in ("dev", "test") and suffix in SUFFIXES


def _read_table(source: InputFile, settings: FilesData, splits: bool, split: str | None) -> list[Labelled]:
    wanted = [
        Column([[settings.text_column]] if settings.text_column else TEXT_NAMES, "--text-column"),
        Column([[settings.style_column]] if settings.style_column else STYLE_NAMES, "--style-column"),
    ]
    table = read_table(source, wanted, plain_quotes=settings.plain_quotes, sheet=settings.sheet)
    texts, unlabelled, spellings = list[Labelled](), list[int](), set[str]()
    for row in table.rows:
        if not (text := cell_text(source, row, table.columns[0])).strip():
            continue
        if style := cell_style(label := row.cells.get(table.columns[1])):
            labelled = Labelled(text, style, source.name, row.line, split, unit=source.unit)
            texts.append(_with_references(labelled, row, table.columns) if splits else labelled)
        else:
            unlabelled.append(row.line)
            spellings.add(as_text(label).strip())
    if (dashes := [one.line for one in texts if one.style == "-"]) and all(one.style != "+" for one in texts):
        # A dash stands for a blank, unless it is the opposite of a plus.
        texts, unlabelled, spellings = (
            [one for one in texts if one.style != "-"],
            unlabelled + dashes,
            spellings | {"-"},
        )
    if unlabelled:
        where = f"{source.name}, first at {source.unit} {min(unlabelled)}"
        marks = f" These labels mean no style: {listed(sorted(spellings - {''}))}." if any(spellings) else ""
        tell(f"warning: rows with a text and no style are left out: {len(unlabelled)} in {where}.{marks}")
    return texts


def _clean(text: str) -> str:
    return text.strip().encode(errors="replace").decode()  # JSON can spell half of an emoji, and UTF-8 cannot.


def _with_references(text: Labelled, row: Row, used: list[str]) -> Labelled:
    cells = {column_key(name): cell for name, cell in row.cells.items() if name not in used}
    if (split := cell_style(cells.get("split"))) not in _SPLITS:
        raise text.error(f"the split is '{split}', and must be train, dev, test or blank")
    found = [cell for name, cell in cells.items() if _REFERENCE.fullmatch(name)]
    references = [one for cell in found for one in (cell if isinstance(cell, list) else [cell])]
    references = [one for one in references if one is not None and one == one]  # NaN is a blank.
    if not all(isinstance(reference, str) for reference in references):
        raise text.error("a reference is not text")
    return text._replace(
        split=text.split or _SPLITS[split],
        to=cell_style(cells.get("target")) or None,
        references=tuple(filter(None, map(_clean, references))),
    )


def _check_styles(texts: list[Labelled], path: Path) -> None:
    counts = Counter(style for style, _ in {(text.style, text.text) for text in texts})
    if len(counts) < 2:
        found = f"only the style '{texts[0].style}'" if texts else "no text with a style"
        advice = "a STYLE.txt file for each" if path.is_dir() else "texts of each"
        raise RestyleError(f"{path} has {found}. Training needs two styles or more, and {advice}.")
    if len(counts) > MAX_STYLES:
        raise RestyleError(
            f"{path} has {len(counts)} styles, and the limit is {MAX_STYLES}. "
            "Check that the styles are where they are looked for, or choose with --style-column."
        )
    for text in texts:
        if counts[text.style] < MIN_TEXTS:
            cause = f"the style '{text.style[:40]}' needs {MIN_TEXTS} different texts, and has {counts[text.style]}"
            raise text.error(f"{cause}. Add more, remove it, or mend its spelling")
        if text.to and (text.to not in counts or text.to == text.style):
            others = ", ".join(sorted(set(counts) - {text.style}))
            raise text.error(f"the target is '{text.to}', and must be one of: {others}")
        if text.references and not text.to and len(counts) > 2:
            raise text.error("with three styles or more, a row with references needs their style in a `target` column")


def _warn_of_conflicts(texts: list[Labelled]) -> None:
    styles = Counter(text for text, _ in {(text.text, text.style) for text in texts})
    if (count := sum(number > 1 for number in styles.values())) > _USUAL_CONFLICTS * len(styles):
        first = next(text for text in texts if styles[text.text] > 1)
        where = f"first in {first.file} at {first.unit} {first.line}"
        tell(f"warning: texts that have more than one style: {count} of {len(styles)}, {where}. Check their labels.")
