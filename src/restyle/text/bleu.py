"""Corpus BLEU as multi-bleu.perl computes it: on tokens as given, case-sensitive, unsmoothed."""

from collections.abc import Sequence
from itertools import zip_longest

import sacrebleu

SIGNATURE = f"case:mixed|tok:none|smooth:none|sacrebleu:{sacrebleu.__version__}"


def corpus_bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """BLEU from 0 to 100. `references[i]` holds the one or more references of `outputs[i]`."""
    metric = sacrebleu.BLEU(tokenize="none", smooth_method="none", force=True)
    return metric.corpus_score(outputs, list(zip_longest(*references))).score


def self_bleu(outputs: Sequence[str], sources: Sequence[str]) -> float:
    """BLEU of the outputs against their own sources."""
    return corpus_bleu(outputs, [[source] for source in sources])
