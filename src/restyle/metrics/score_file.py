"""Scoring anyone's file of outputs."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from restyle.core.errors import RestyleError
from restyle.files.lines import read_lines, require_same_length
from restyle.metrics.columns import Scores, overlap_scores, overlap_signatures
from restyle.store.corpus import Example
from restyle.text.tokens import Tokenizer


class FileScores(NamedTuple):
    scores: Scores
    signatures: dict[str, str]
    sentences: int
    warnings: list[str]


def score_file(
    output: Path,
    source: Path,
    references: Sequence[Path] = (),
    *,
    raw_reference: Path | None = None,
    judges: Path | None = None,
    to: str | None = None,
    tokenize: bool = False,
    encoding: str = "utf-8",
) -> FileScores:
    """Score `output` against files that match it line for line. The judges' columns need `judges` and `to`."""
    if (judges is None) != (to is None):
        raise RestyleError("--judges and --to go together: the judges need to know which style was wanted.")
    paths = [source, output, *references]
    files = {path: read_lines(path, encoding) for path in [*paths, *filter(None, [raw_reference])]}
    # Blank lines after the last text of every file are only how an editor saved it.
    end = max((row + 1 for lines in files.values() for row, line in enumerate(lines) if line), default=0)
    files = {path: lines[:end] for path, lines in files.items()}
    require_same_length(files)
    if not files[source]:
        raise RestyleError(f"{source} is empty, so there is nothing to score.")
    raw = files[raw_reference] if raw_reference else [""] * len(files[source])

    panel = None
    if judges:
        from restyle.metrics.judges import Judges  # Needs torch, which BLEU alone does not.

        panel = Judges(judges)
    warnings = [] if tokenize else _mixed_conventions({path: files[path] for path in paths})
    if tokenize:
        tokenizer = panel.tokenizer if panel else Tokenizer()
        files = {path: [tokenizer.normalize(line) for line in lines] for path, lines in files.items()}
    examples = [
        # A blank reference is one that the sentence lacks. A blank output is an output.
        Example(text, "", to or "", [files[path][row] for path in references if files[path][row]], raw[row] or None)
        for row, text in enumerate(files[source])
    ]
    scores = panel.score(files[output], examples) if panel else overlap_scores(files[output], examples)
    signatures = panel.signatures(examples) if panel else overlap_signatures(examples)
    if tokenize:
        signatures = {
            column: text.replace("case:mixed|tok:none", "case:lc|tok:restyle") for column, text in signatures.items()
        }
    signatures = {column: text for column, text in signatures.items() if scores[column] is not None}
    return FileScores(scores, signatures, len(examples), warnings)


def _mixed_conventions(files: dict[Path, list[str]]) -> list[str]:
    """The usual reason why a published BLEU cannot be reproduced."""
    tokenizer = Tokenizer()
    typed = [
        path
        for path, lines in files.items()
        if 2 * sum(tokenizer.normalize(line) != line for line in lines) > len(lines)
    ]
    if not typed:
        return []
    return [
        f"{', '.join(map(str, typed))}: most lines are not lower-case tokens, and BLEU compares text as given. "
        "Add --tokenize to put every file in one convention."
    ]
