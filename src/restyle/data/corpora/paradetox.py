"""ParaDetox (Logacheva et al. 2022), made non-parallel."""

import csv
import random
import re
from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.data.corpora.settings import ParadetoxData
from restyle.data.corpus import CorpusInfo, Example, Pair, RawCorpus, normalize_held_out
from restyle.text.tokens import Tokenizer

FILE = "s-nlp/paradetox/paradetox/paradetox.tsv"
LLAMA_FILE = "s-nlp/pseudoparadetox/datasets/llama3_8b_baseline_gen_t02_p09_10shot_en_detox_part.csv"
_SPACED_APOSTROPHE = re.compile(r"(?<=\w) ?['’] ?(?=(?:t|s|m|d|re|ve|ll)\b)", re.IGNORECASE)


def read_paradetox(folder: Path, settings: ParadetoxData) -> RawCorpus:
    """Hold out dev and test rows. Half of the rest give their toxic side, and the other half their first rewrite."""
    info = CorpusInfo(
        styles=["toxic", "neutral"], tokenizer=Tokenizer(), training_text="ParaDetox, each style from different rows"
    )
    with (folder / FILE).open(encoding="utf-8", newline="") as stream:
        _header, *table = csv.reader(stream, delimiter="\t")

    rows = []
    for cells in table:
        toxic, *rewrites = (_SPACED_APOSTROPHE.sub("'", cell) for cell in cells)
        if references := [cell for cell in rewrites if cell.strip()]:
            rows.append(Example(toxic, "toxic", "neutral", references))
    held = settings.held_out
    if len(rows) < 2 * held + 2:
        raise RestyleError(
            f"held_out is {held}, which leaves none of ParaDetox's {len(rows)} rows to train on. Lower it."
        )
    random.Random(settings.seed).shuffle(rows)
    test, dev, rest = rows[:held], rows[held : 2 * held], rows[2 * held :]
    train = {"toxic": [row.source for row in rest[::2]], "neutral": [row.references[0] for row in rest[1::2]]}
    pairs = [Pair(row.source, reference, row.style, row.to) for row in rest for reference in row.references]
    llama = llama_outputs(folder)
    released = {"Llama 3": [info.tokenizer.normalize(llama[row.source]) for row in test]}
    # Only the toxic side comes tokenised and in lower case, so as typed, spacing alone would tell the styles apart.
    return normalize_held_out(RawCorpus(info, train, dev, test, released, pairs))


def llama_outputs(folder: Path) -> dict[str, str]:
    """Read the rewrites of Moskovskiy et al. (2024), by toxic text. The first of several is taken, even a refusal."""
    with (folder / LLAMA_FILE).open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    return {
        _SPACED_APOSTROPHE.sub("'", row["en_toxic_comment"]): row["generated_neutral_sentence"] for row in rows[::-1]
    }
