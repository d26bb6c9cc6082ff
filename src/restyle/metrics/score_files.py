"""Reading the files that `restyle score` is given, as one list of texts for each role."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from restyle.core.errors import RestyleError
from restyle.data.files.texts import ReadOptions, is_report, read_texts, require_same_length, tabbed_share


def matched(files: Mapping[Path, list[str]], encoding: str) -> dict[Path, list[str]]:
    """Read files that must have as many texts each. The first holds the sources."""
    # Blank lines after the last text of every file are only how an editor saved it.
    end = max((row + 1 for lines in files.values() for row, line in enumerate(lines) if line), default=0)
    files = {path: lines[:end] for path, lines in files.items()}
    require_same_length(files, encoding)
    if not files[first := next(iter(files))]:
        raise RestyleError(f"{first} is empty, so there is nothing to score.")
    return files


def _only_prose(files: Mapping[Path, list[str]], statuses: Sequence[str]) -> dict[Path, list[str]]:
    """Blank each line that a report calls empty, such as a document's code or a letter's headers."""
    return {
        path: ["" if status == "empty" else line for line, status in zip(lines, statuses, strict=False)]
        for path, lines in files.items()
    }


def two_columns(files: Mapping[Path, list[str]], encoding: str) -> Iterator[str]:
    """Warn of each file that holds a table, as Li et al.'s references do, where one text a line is wanted."""
    for path in files:
        if tabbed_share(path, encoding) > 0.5:
            yield (
                f"{path}: most lines have two columns with a tab between them, and each is scored whole. "
                "Keep only the one that you mean, as with `cut -f 2`."
            )


class Files(NamedTuple):
    systems: dict[str, list[str]]
    sources: list[str]
    targets: list[str] | None
    references: list[list[str]]
    raw_references: list[str] | None
    directions: list[str]
    """Which file of sources each line is from."""
    names: list[str]
    """The name of the sources, and then of each list of references."""
    warnings: list[str]


def read_files(
    outputs: Sequence[Path],
    sources: Sequence[Path],
    references: Sequence[Path],
    raw_references: Sequence[Path],
    to: Sequence[str],
    targets: Path | None,
    options: ReadOptions,
) -> Files:
    """Read the files to score. With a file of sources for each direction, every role has as many, in that order.

    A table gives the column that `options` names. Where no sources are named, the first outputs must be a
    report, which has its own.
    """
    encoding = options.encoding
    if not sources and not is_report(outputs[0], encoding):
        raise RestyleError("Name the sentences that the system was given, with --source.")
    given = sources or outputs[:1]
    # A report can hold both the sources and the outputs, so its sources go by another name.
    sources = [Path(f"{path} (sources)") if is_report(path, encoding) else path for path in given]
    count = len(sources)
    if targets and (to or count > 1):
        raise RestyleError("--targets goes with one --source, and takes the place of --to.")
    if len(to) not in (0, 1, count) or len(raw_references) not in (0, count):
        raise RestyleError("Give --to, and --raw-reference if you use it, once for each --source.")
    if len(outputs) % count or len(references) % count:
        raise RestyleError(
            f"With {count} files of sources, each system and each reference needs {count} files, in the same order."
        )
    lines: dict[Path, list[str]] = {}
    for number in range(count):
        some = [path for role in (outputs, references, raw_references) for path in role[number::count]]
        texts = {sources[number]: read_texts(given[number], options, "source")}
        for path in filter(None, [*some, targets]):
            texts[path] = texts.get(path) or read_texts(path, options)
        texts = matched(texts, encoding)
        if report := next(
            (path for path in (given[number], *outputs[number::count]) if is_report(path, encoding)), None
        ):
            texts = _only_prose(texts, read_texts(report, options, "status"))
        lines |= texts

    def joined(paths: Sequence[Path]) -> list[tuple[str, list[str]]]:
        groups = (paths[start : start + count] for start in range(0, len(paths), count))
        return [("+".join(map(str, group)), [line for path in group for line in lines[path]]) for group in groups]

    if len(systems := dict(joined(outputs))) * count < len(outputs):
        raise RestyleError("A file of outputs is named twice. Name each system once.")
    directions = [number for number, path in enumerate(sources) for _ in lines[path]]
    people = joined(references)
    return Files(
        systems=systems,
        sources=joined(sources)[0][1],
        targets=lines[targets] if targets else [to[number % len(to)] for number in directions] if to else None,
        references=[texts for _, texts in people],
        raw_references=joined(raw_references)[0][1] if raw_references else None,
        directions=list(map(str, directions)),
        names=[name for name, _ in (*joined(sources), *people)],
        warnings=list(two_columns(lines, encoding)),
    )
