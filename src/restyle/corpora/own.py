"""Making a corpus of a user's texts: sentences, a tokeniser, and held-out sets."""

import random
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

from restyle.corpora.labelled import Labelled
from restyle.corpora.raw import RawCorpus
from restyle.corpora.raw import normalize_held_out as normalize_held_out
from restyle.corpora.settings import FilesData
from restyle.store.corpus import CorpusInfo, Example
from restyle.store.pairs import Pair
from restyle.text.sentences import sentence_spans
from restyle.text.tokens import Tokenizer, is_unspaced


def split_corpus(texts: Sequence[Labelled], settings: FilesData, splits: Sequence[str]) -> RawCorpus:
    """Hold out each of `splits` that the user has not. A text's sentences all go to one side, still as typed."""
    rng, styles = random.Random(settings.seed), sorted({text.style for text in texts})
    sample = " ".join(text.text[:500] for text in rng.sample(texts, min(len(texts), 1000)))
    characters = is_unspaced(sample) if settings.tokenizer == "auto" else settings.tokenizer == "characters"
    tokenizer = Tokenizer(number="_num_", characters=characters, dictionary=characters and settings.tokenizer == "auto")

    train, held = {}, {"dev": list[Example](), "test": list[Example]()}
    has_test = any(text.split == "test" for text in texts)
    for style in styles:
        own, others = [text for text in texts if text.style == style], cycle(to for to in styles if to != style)
        free = list({text.text: text for text in own if text.split is None}.values())
        rng.shuffle(free)
        free.sort(key=lambda text: bool(text.references))  # Drawn from the end, so references are put to use.
        most, taken = max(1, len(free) // 10), set[str]()
        for split in splits:
            chosen = [text for text in own if text.split == split]
            # A user's test set may leave out a style. Choice on dev needs every style.
            if not chosen and not (split == "test" and has_test):
                chosen = list(_draw(free, most, settings.held_out))
            taken.update(text.text for text in chosen)
            held[split] += [
                Example(source, style, text.to or next(others), list(text.references))
                for text in chosen
                for source in ([text.text] if text.references else _sentences(text))
            ]
        train[style] = [sentence for text in own if text.text not in taken for sentence in _sentences(text)]
    info = CorpusInfo(styles=styles, tokenizer=tokenizer, training_text=Path(settings.path).name)
    pairs = [
        Pair(text.text, reference, text.style, text.to or styles[text.style == styles[0]])
        for text in texts
        for reference in text.references
    ]
    return RawCorpus(info, train, held["dev"], held["test"], pairs=pairs)


def _sentences(text: Labelled) -> list[str]:
    return [text.text[start:end] for start, end in sentence_spans(text.text)]


def _draw(free: list[Labelled], texts: int, sentences: int) -> Iterator[Labelled]:
    """Take from the end of `free` until either limit is reached."""
    while free and texts > 0 and sentences > 0:
        yield (text := free.pop())
        if found := len(_sentences(text)):
            texts, sentences = texts - 1, sentences - found
