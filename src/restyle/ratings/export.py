"""Drawing the sentences of a study, and shuffling them for each rater."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from random import Random

from restyle.core.errors import RestyleError
from restyle.ratings.instructions import instructions
from restyle.ratings.key import FORMAT, KEY, SHEETS, Key, Rewrite, Sentence
from restyle.ratings.outputs import Outputs, read_outputs
from restyle.ratings.spelling import shown
from restyle.ratings.workbook import write_workbook
from restyle.store.atomic import whole_folder, write_json, write_lines
from restyle.store.corpus import Example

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
    """The lines of `count` examples, taken from each direction in turn for as long as it has any."""
    if count > len(examples):
        raise RestyleError(f"Only {len(examples)} test sentences can be rated, not {count}. Lower --sentences.")
    directions = defaultdict(list)
    for line in Random(seed).sample(list(examples), len(examples)):
        directions[examples[line].style, examples[line].to].append(line)
    in_turn = [line for line in chain(*zip_longest(*directions.values())) if line is not None]
    return sorted(in_turn[:count])


def _blinded(outputs: Outputs, lines: list[int], raters: int, seed: int) -> list[Sentence]:
    writers: dict[int, dict[str, list[str]]] = {line: defaultdict(list) for line in lines}
    for line in lines:
        for system, texts in outputs.systems.items():
            writers[line][shown(texts[line], outputs.tokenizer)].append(system)
    # From here on only the texts count, so neither order nor ids can depend on who wrote what.
    ids = _ids({line: sorted(texts) for line, texts in writers.items()}, raters, seed)
    return [
        Sentence(
            line=line,
            source=shown(outputs.examples[line].source, outputs.tokenizer),
            style=outputs.examples[line].style,
            to=outputs.examples[line].to,
            rewrites=[Rewrite(text=text, systems=names, ids=ids[line, text]) for text, names in writers[line].items()],
        )
        for line in lines
    ]


def _ids(texts: dict[int, list[str]], raters: int, seed: int) -> dict[tuple[int, str], list[str]]:
    """An id is STUDY-RATER-ROW, so a sheet is known whatever its file is called, and refused by another key."""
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
