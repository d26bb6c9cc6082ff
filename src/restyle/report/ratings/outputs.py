"""Every system's outputs for one corpus, written in one way so that a system's habits do not give it away."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import regex

from restyle.core.errors import RestyleError
from restyle.core.storage import read_stored_lines
from restyle.data.corpus import Benchmark, Example, read_corpus_info
from restyle.data.files.texts import require_same_length
from restyle.text.tokens import Tokenizer

HUMAN = "human"
_TRAINED = re.compile(r"(?P<variant>.+)-s(?P<seed>\d+)\.txt")


class Outputs(NamedTuple):
    tokenizer: Tokenizer
    model_seed: int | None
    examples: dict[int, Example]
    """The examples are keyed by their line in the test set. Each has an output from every system."""
    systems: dict[str, dict[int, str]]
    """The outputs are keyed by the system's name in results.csv, and then by line."""


def read_outputs(corpus: Path, chosen: Sequence[str] = (), model_seed: int | None = None) -> Outputs:
    """Read the outputs in data/PROFILE/CORPUS, by default of every system and of the lowest seed."""
    test = corpus / "test" / "test.jsonl"
    if not test.is_file():
        raise RestyleError(f"{test} is not there. Build the pipeline, and name a corpus's folder: data/PROFILE/CORPUS.")
    benchmark = Benchmark.load(test.parent)
    examples = dict(enumerate(benchmark.examples, 1))
    model_seed, files = _trained(corpus / "outputs", model_seed)
    trained = {name: read_stored_lines(file) for name, file in files.items() if name in chosen or not chosen}
    require_same_length({test: examples} | {files[name]: lines for name, lines in trained.items()})

    systems = {name: dict(enumerate(lines, 1)) for name, lines in (trained | benchmark.released).items()}
    if human := {line: example.references[0] for line, example in examples.items() if example.references}:
        systems[HUMAN] = human
    if not files and not systems:
        raise RestyleError(f"{corpus} has no outputs to rate. Run the pipeline's transfer stages first.")
    if unknown := [name for name in chosen if name not in systems]:
        raise RestyleError(f"{corpus} has no system '{unknown[0]}'. Choose among: {', '.join(files | systems)}.")
    systems = {name: lines for name, lines in systems.items() if name in chosen or not chosen}
    if HUMAN in systems:
        examples = {line: examples[line] for line in human}
    return Outputs(read_corpus_info(corpus / "text").tokenizer, model_seed if trained else None, examples, systems)


def _trained(folder: Path, seed: int | None) -> tuple[int | None, dict[str, Path]]:
    """Return the seed, and the file of each variant that was run with it."""
    found = sorted(filter(None, (_TRAINED.fullmatch(file.name) for file in folder.glob("[!.]*"))), key=lambda m: m[1])
    seeds = sorted({int(name["seed"]) for name in found})
    if seed is None:
        seed = min(seeds, default=None)
    elif seed not in seeds:
        raise RestyleError(f"{folder} has no outputs of seed {seed}. It has: {', '.join(map(str, seeds)) or 'none'}.")
    return seed, {name["variant"]: folder / name[0] for name in found if int(name["seed"]) == seed}


UNKNOWN = "_unk_"
NOTHING = "(no text)"

_BRACKETS = {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]", "lcb": "{", "rcb": "}"}
_BRACKET = regex.compile(rf"-({'|'.join(_BRACKETS)})-")
_SAME = [
    (regex.compile(pattern), spelling)
    for pattern, spelling in (
        (r"[\p{Cc}\p{Cs}\p{Bidi_Control}\p{Noncharacter_Code_Point}]", " "),  # A workbook cannot hold or show them.
        (r"<\s*unk\s*>", f" {UNKNOWN} "),
        (r"``|''|[“”]", ' " '),
        (r"[‘’`]", "'"),
        (r"[/&']", r" \g<0> "),
        (r"(?<=\w)\s+'\s+(?=(?:s|m|d|re|ve|ll|t)\b)", "'"),
        (r"…|\.(?:\s*\.)+", " ... "),
        (r"[-–—](?:\s*[-–—])*", " - "),
    )
]
_QUOTED = regex.compile(r'" ([^"]*) "')


def as_rated(text: str, tokenizer: Tokenizer) -> str:
    """Return `text` as a rater sees it: the same however it was cased, spaced or tokenised."""
    text = _BRACKET.sub(lambda match: f" {_BRACKETS[match[1]]} ", text.lower())
    for pattern, spelling in _SAME:
        text = pattern.sub(spelling, text)
    # A straight quote would open a cell in the TSV of programs that quote nothing.
    text = _QUOTED.sub(r"“\1”", tokenizer.detokenize(tokenizer.normalize(text))).replace('"', "”")
    # Most models keep the source's closing mark. The people who wrote references often did not.
    return text.rstrip(".! ") or NOTHING
