"""Corpus BLEU as multi-bleu.perl computes it: on tokens as given, case-sensitive, unsmoothed."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

import sacrebleu

from restyle.core.errors import RestyleError

TOKENIZERS = ("none", "13a", "intl", "zh", "char", "ja-mecab", "ko-mecab")
"""These tokenisers of sacrebleu's download nothing."""


def bleu_tokenizer(name: str) -> Callable[[str], str]:
    """Return a function that puts spaces between a text's tokens."""
    if name not in TOKENIZERS:
        raise RestyleError(f"Unknown tokenizer '{name}'. Choose one of: {', '.join(TOKENIZERS)}.")
    try:
        split: Callable[[str], str] = sacrebleu.BLEU(tokenize=name).tokenizer
    except RuntimeError:
        raise RestyleError(f"The tokenizer {name} needs more: pip install 'sacrebleu[{name[:2]}]'.") from None
    return split


def corpus_bleu(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> float:
    """Return BLEU from 0 to 100. `references[i]` holds the one or more references of `outputs[i]`."""
    metric = sacrebleu.BLEU(tokenize="none", smooth_method="none", force=True)
    return metric.corpus_score(outputs, list(zip_longest(*references))).score


def self_bleu(outputs: Sequence[str], sources: Sequence[str]) -> float:
    """Return the BLEU of the outputs against their own sources."""
    return corpus_bleu(outputs, [[source] for source in sources])
