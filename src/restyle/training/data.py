"""The corpus of a run."""

import random
from collections.abc import Sequence
from statistics import fmean

from restyle.core.terminal import tell
from restyle.data.corpora.labelled import Labelled, read_labelled
from restyle.data.corpora.own import is_paired, read_paired, split_corpus
from restyle.data.corpora.prepare import prepare
from restyle.data.corpora.settings import FilesData
from restyle.data.corpus import Corpus, Example, normalize_held_out
from restyle.text.guard.check import denies

_CHARACTERS_A_MINUTE = 500_000
"""Counting and fitting cannot be cut short, so they are given no more text than this."""
_FEW_SENTENCES = 1000
_IMBALANCE = 10
_SAMPLE = 20_000
_TURNED_PAIRS, _NEGATION_RATIO = 0.15, 2.5


def load_corpus(data: FilesData, minutes: float) -> tuple[Corpus, list[Example]]:
    """Read the texts, sample them if they are too many for the time, and hold out dev.

    The sentences to judge a model by come too, as typed. Of pairs, they are those in the directions that were given.
    """
    texts = read_paired(data) if (paired := is_paired(data)) else read_labelled(data)
    given = {(text.style, text.to) for text in texts[::2]}
    if len(kept := sample(texts, max(1.0, minutes) * _CHARACTERS_A_MINUTE, data.seed)) < len(texts):
        tell(f"Using {len(kept):,} of {len(texts):,} texts, drawn at random. More --minutes would use more.")
    raw = split_corpus(kept, data, ["dev"])
    corpus = prepare(normalize_held_out(raw), needs_test=False).corpus
    sizes = ", ".join(f"{len(lines):,} {style}" for style, lines in corpus.train.items())
    tokenizer = corpus.info.tokenizer
    tokens = " Each character is a token." if tokenizer.characters and not tokenizer.dictionary else ""
    tell(f"Sentences to train on: {sizes}. Held out for dev: {len(corpus.dev_examples):,}.{tokens}")
    return corpus, [each for each in raw.dev if not paired or (each.style, each.to) in given]


def sample(texts: Sequence[Labelled], characters: float, seed: int) -> list[Labelled]:
    """Sample about `characters` of text. Only the larger styles lose any."""
    styles: dict[str, list[Labelled]] = {}
    for text in texts:
        styles.setdefault(text.style, []).append(text)
    sizes = {style: sum(len(text.text) for text in own) for style, own in styles.items()}
    kept = []
    for done, style in enumerate(sorted(sizes, key=sizes.__getitem__)):
        allowed, own = min(sizes[style], characters / (len(sizes) - done)), styles[style]
        count = max(2, round(len(own) * allowed / sizes[style]))
        kept += own if count >= len(own) else random.Random(seed).sample(own, count)
        characters -= allowed
    return kept


def differ_in_opinion(corpus: Corpus) -> bool:
    """Return whether negation belongs to a style, as it does to complaints, so that a rewrite may change it."""
    if pairs := corpus.pairs[:_SAMPLE]:
        return fmean(denies(pair.source) != denies(pair.target) for pair in pairs) >= _TURNED_PAIRS
    shares = [fmean(map(denies, lines[:_SAMPLE])) for lines in corpus.train.values()]
    return max(shares) >= max(_TURNED_PAIRS, _NEGATION_RATIO * min(shares))


def size_warnings(corpus: Corpus) -> list[str]:
    sizes = {style: len(lines) for style, lines in corpus.train.items()}
    smallest, largest = min(sizes, key=sizes.__getitem__), max(sizes, key=sizes.__getitem__)
    warnings = []
    if sizes[smallest] < _FEW_SENTENCES:
        warnings.append(f"'{smallest}' has only {sizes[smallest]} training sentences. Good rewrites take thousands.")
    if sizes[largest] >= _IMBALANCE * sizes[smallest]:
        ratio = sizes[largest] // sizes[smallest]
        warnings.append(f"'{largest}' has {ratio} times the text of '{smallest}', which will be the harder to write.")
    return warnings
