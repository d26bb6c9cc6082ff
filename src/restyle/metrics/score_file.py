"""Reading anyone's files of outputs, and the columns that compare their words or need a corpus's judges."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from restyle.core.errors import RestyleError
from restyle.files.lines import read_lines, require_same_length, tabbed_share
from restyle.metrics.columns import Scores, overlap_scores, overlap_signatures
from restyle.metrics.statistics import Statistics, overlap_statistics
from restyle.store.corpus import Example
from restyle.text.bleu import bleu_tokenizer
from restyle.text.tokens import Tokenizer, is_unspaced

if TYPE_CHECKING:
    from restyle.metrics.judges import Judges

_MOST_UNKNOWN = 0.25
"""The share of a text's words that a corpus's judges may never have seen."""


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
    files = read_matching([source, output, *references, *filter(None, [raw_reference])], encoding)
    raw = files[raw_reference] if raw_reference else None
    examples = make_examples(files[source], [to] * len(files[source]), [files[path] for path in references], raw)
    columns = WordColumns(judges, tokenize)
    scores, _ = columns.measure(files[output], examples)
    signatures = {column: text for column, text in columns.signatures(examples).items() if scores[column] is not None}
    warnings = columns.warnings({str(path): files[path] for path in (source, output, *references)})
    return FileScores(scores, signatures, len(examples), [*two_columns(files, encoding), *warnings])


def read_matching(paths: Sequence[Path], encoding: str = "utf-8") -> dict[Path, list[str]]:
    """The lines of files that match line for line. The first holds the sources."""
    return matched({path: read_lines(path, encoding) for path in paths}, encoding)


def matched(files: Mapping[Path, list[str]], encoding: str) -> dict[Path, list[str]]:
    """The texts of files that must have as many each. The first holds the sources."""
    # Blank lines after the last text of every file are only how an editor saved it.
    end = max((row + 1 for lines in files.values() for row, line in enumerate(lines) if line), default=0)
    files = {path: lines[:end] for path, lines in files.items()}
    require_same_length(files, encoding)
    if not files[first := next(iter(files))]:
        raise RestyleError(f"{first} is empty, so there is nothing to score.")
    return files


def two_columns(files: Mapping[Path, list[str]], encoding: str) -> Iterator[str]:
    """A warning for each file that holds a table, as Li et al.'s references do, where one text a line is wanted."""
    for path in files:
        if tabbed_share(path, encoding) > 0.5:
            yield (
                f"{path}: most lines have two columns with a tab between them, and each is scored whole. "
                "Keep only the one that you mean, as with `cut -f 2`."
            )


def make_examples(
    sources: Sequence[str],
    targets: Sequence[str | None],
    references: Sequence[Sequence[str]] = (),
    raw_references: Sequence[str] | None = None,
) -> list[Example]:
    """A blank reference is one that the sentence lacks."""
    return [
        Example(source, "", to or "", [lines[row] for lines in references if lines[row]], raw or None)
        for row, (source, to, raw) in enumerate(
            zip(sources, targets, raw_references or [""] * len(sources), strict=True)
        )
    ]


class WordColumns:
    """`tokenize` puts every text in the project's own convention, and `tokenizer` names one of sacrebleu's for BLEU."""

    def __init__(self, judges: Path | None = None, tokenize: bool = False, tokenizer: str | None = None) -> None:
        if tokenize and tokenizer:
            raise RestyleError("Choose one of --tokenize and --tokenizer: each splits the text in its own way.")
        self.judges: Judges | None = None
        if judges:
            from restyle.metrics import judges as module  # Needs torch, which BLEU alone does not.

            self.judges = module.Judges(judges)
        self.tokenize, self.tokenizer = tokenize, tokenizer
        own = self.judges.tokenizer if self.judges else Tokenizer()
        self._split = own.normalize if tokenize else bleu_tokenizer(tokenizer or "none")

    def measure(self, outputs: Sequence[str], examples: Sequence[Example]) -> tuple[Scores, Statistics]:
        """Every column but the four of quality, and what each sentence adds to those that are not blank."""
        lines = list(map(self._split, outputs))
        split = [
            replace(each, source=self._split(each.source), references=list(map(self._split, each.references)))
            for each in examples
        ]
        if self.tokenizer:
            split = [
                replace(each, raw_reference=each.raw_reference and self._split(each.raw_reference)) for each in split
            ]
        scores, statistics = overlap_scores(lines, split), overlap_statistics(lines, split)
        if not self.judges:
            return scores, statistics
        judged, rows = self.judges.measure(*((lines, split) if self.tokenize else (outputs, examples)))
        return judged | {column: scores[column] for column in statistics}, rows | statistics

    def signatures(self, examples: Sequence[Example]) -> dict[str, str]:
        signatures = self.judges.signatures(examples) if self.judges else overlap_signatures(examples)
        used = "case:lc|tok:restyle" if self.tokenize else f"case:mixed|tok:{self.tokenizer or 'none'}"
        return {column: text.replace("case:mixed|tok:none", used) for column, text in signatures.items()}

    def warnings(self, texts: Mapping[str, Sequence[str]]) -> Iterator[str]:
        """The usual reasons for a meaningless score, or for one that cannot be reproduced. The sources come first."""
        tokenizer = Tokenizer()
        unspaced = [name for name, lines in texts.items() if is_unspaced(" ".join(lines))]
        typed = [
            name
            for name, lines in texts.items()
            if 2 * sum(tokenizer.normalize(line) != line for line in lines) > len(lines)
        ]
        if unspaced and self.tokenizer in (None, "none", "13a", "intl"):
            yield (
                f"{', '.join(unspaced)}: the text has no spaces between its words, so BLEU finds almost no match. "
                "Add --tokenizer zh for Chinese, or --tokenizer char."
            )
        elif typed and not self.tokenize and not self.tokenizer:
            yield (
                f"{', '.join(typed)}: most lines are not lower-case tokens, and BLEU compares text as given. "
                "Add --tokenize to put every file in one convention."
            )
        if self.judges:
            known = self.judges.textcnn
            words = [word for line in next(iter(texts.values())) for word in self.judges.tokenizer.words(line)]
            if (unknown := sum(word not in known.vocabulary for word in words)) > _MOST_UNKNOWN * len(words):
                yield (
                    f"The judges in {self.judges.folder} have never seen {unknown / len(words):.0%} of the sources' "
                    f"words, so their columns mean little. Their training text: {known.corpus.training_text}."
                )
