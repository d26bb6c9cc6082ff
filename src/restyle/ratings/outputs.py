"""Every system's outputs for one corpus of a built pipeline."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from restyle.core.errors import RestyleError
from restyle.files.lines import require_same_length
from restyle.store.atomic import read_stored_lines
from restyle.store.corpus import Benchmark, Example, read_corpus_info
from restyle.text.tokens import Tokenizer

HUMAN = "human"
_TRAINED = re.compile(r"(?P<variant>.+)-s(?P<seed>\d+)\.txt")


class Outputs(NamedTuple):
    tokenizer: Tokenizer
    model_seed: int | None
    examples: dict[int, Example]
    """By their line in the test set. Each has an output from every system."""
    systems: dict[str, dict[int, str]]
    """By the names in results.csv, then by line."""


def read_outputs(corpus: Path, chosen: Sequence[str] = (), model_seed: int | None = None) -> Outputs:
    """`corpus` is data/PROFILE/CORPUS. By default, every system, and the models of the lowest seed."""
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
    """The seed, and the file of each variant that was run with it."""
    found = sorted(filter(None, (_TRAINED.fullmatch(file.name) for file in folder.glob("[!.]*"))), key=lambda m: m[1])
    seeds = sorted({int(name["seed"]) for name in found})
    if seed is None:
        seed = min(seeds, default=None)
    elif seed not in seeds:
        raise RestyleError(f"{folder} has no outputs of seed {seed}. It has: {', '.join(map(str, seeds)) or 'none'}.")
    return seed, {name["variant"]: folder / name[0] for name in found if int(name["seed"]) == seed}
