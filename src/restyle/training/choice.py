"""Choosing a variant for a user who names none."""

from itertools import chain

import regex

from restyle.store.corpus import Corpus
from restyle.text.language import FOREIGN, foreign_share

UNPAIRED_MINUTES = 30
"""From unpaired text, `pretrained` must first train its teacher and its critic."""
_PAIRED_MINUTES = 5


def choose_variant(corpus: Corpus, minutes: float, *, paired: bool, has_base: bool, own_base: bool) -> tuple[str, str]:
    """The variant, and why. `own_base` is whether the user named the pretrained network."""
    sample = list(chain(*(lines[:300] for lines in corpus.train.values())))
    letters = regex.findall(r"\p{L}", " ".join(sample))
    latin = 2 * len(regex.findall(r"\p{Latin}", "".join(letters))) > len(letters)
    if own_base:
        return "pretrained", "you named a network to start from"
    if not has_base:
        return "edit", "this profile names no pretrained network"
    if not (latin if paired else foreign_share(sample) <= FOREIGN):
        return "edit", "the default pretrained network knows only English. Name another as seq2seq.base in --params"
    if minutes < (needed := _PAIRED_MINUTES if paired else UNPAIRED_MINUTES):
        return "edit", f"it is the quickest. With --minutes {needed} or more, `pretrained` would write better"
    return "pretrained", f"there {'are pairs' if paired else 'is English text'}, and time to fine-tune a network"
