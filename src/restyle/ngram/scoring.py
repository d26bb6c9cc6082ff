"""Querying an ARPA model through kenlm."""

from collections.abc import Sequence
from pathlib import Path

import kenlm


def load_arpa(path: Path) -> kenlm.Model:
    """Load without kenlm's progress bar and advice."""
    config = kenlm.Config()
    config.show_progress = False
    config.arpa_complain = kenlm.ARPALoadComplain.NONE
    return kenlm.Model(str(path), config)


def perplexity(model: kenlm.Model, lines: Sequence[str]) -> float:
    """Perplexity by token, over all the lines together. End tokens and unknown words count."""
    tokens = sum(len(line.split()) + 1 for line in lines)
    return float(10 ** (-sum(map(model.score, lines)) / tokens))
