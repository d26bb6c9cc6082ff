"""Making a corpus of a user's labelled texts or pairs: its sentences, its tokeniser and its held-out sets.

A table of pairs has the columns `source` and `target`, and perhaps `style` and `to` for their styles.
"""

import random
from collections.abc import Iterator, Sequence
from itertools import chain, cycle
from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.data.corpora.labelled import MIN_TEXTS, STYLE_NAMES, TEXT_NAMES, Labelled
from restyle.data.corpora.settings import FilesData
from restyle.data.corpus import CorpusInfo, Example, Pair, RawCorpus
from restyle.data.corpus import normalize_held_out as normalize_held_out
from restyle.data.files.columns import Column, column_key
from restyle.data.files.input_file import open_source
from restyle.data.files.tables import cell_text, read_table
from restyle.text.sentences import sentence_spans
from restyle.text.styles import cell_style
from restyle.text.tokens import Tokenizer, is_unspaced

_SIDES = ("source", "target")


def read_pairs_file(data: FilesData, styles: list[str] | None = None) -> Iterator[Pair]:
    """Read the pairs. `style` and `to` are blank where the file lacks them, and must otherwise be among `styles`."""
    with open_source(Path(data.path).expanduser(), data.encoding) as source:
        wanted = [Column([[name]], "a header that names it") for name in _SIDES]
        table = read_table(source, wanted, plain_quotes=data.plain_quotes, sheet=data.sheet)
        for row in table.rows:
            cells = {column_key(name): cell for name, cell in row.cells.items()}
            names = [cell_style(cells.get(column)) for column in ("style", "to")]
            if styles and (unknown := set(names) - {"", *styles}):
                raise source.error(row.line, f"the style '{min(unknown)[:40]}' is not one of {', '.join(styles)}")
            if names[0] and names[0] == names[1]:
                raise source.error(row.line, f"style and to are both '{names[0]}'. A pair goes from one to another")
            texts = [" ".join(cell_text(source, row, column).split()) for column in table.columns]
            if all(texts):
                yield Pair(*(text.encode(errors="replace").decode() for text in texts), *names)


def is_paired(data: FilesData) -> bool:
    """Return whether the file holds pairs. Beside a column of texts, `source` and `target` mean other things."""
    if data.text_column or data.style_column or not (path := Path(data.path).expanduser()).is_file():
        return False
    with open_source(path, data.encoding) as source:
        try:
            wanted = [Column([[name]], "") for name in _SIDES]
            names = read_table(source, wanted, plain_quotes=data.plain_quotes, sheet=data.sheet).names
        except RestyleError:
            return False
    keys = set(map(column_key, names))
    return keys.isdisjoint(TEXT_NAMES[0]) and any(keys.isdisjoint(chain(*own)) for own in (TEXT_NAMES, STYLE_NAMES))


def read_paired(data: FilesData) -> list[Labelled]:
    """Read both sides of each pair, each with the other as its reference. A tenth, up to `held_out`, are dev."""
    pairs = list(dict.fromkeys(read_pairs_file(data)))
    if len(pairs) < 2 * MIN_TEXTS:
        raise RestyleError(
            f"{data.path} has {len(pairs)} different pairs, and training needs {2 * MIN_TEXTS} at least."
        )
    named = {name for pair in pairs for name in (pair.style, pair.to)} - {""}
    dev, texts = set(random.Random(data.seed).sample(pairs, min(data.held_out, len(pairs) // 10))), []
    for pair in pairs:
        style, to = _styles(pair, named, data.path)
        for text, own, wanted, other in ((pair.source, style, to, pair.target), (pair.target, to, style, pair.source)):
            texts.append(Labelled(text, own, data.path, 0, "dev" if pair in dev else "train", wanted, (other,)))
    return texts


def _styles(pair: Pair, named: set[str], path: str) -> tuple[str, str]:
    """Name the styles of a pair. A side without one takes the file's other style, or else its column's name."""
    others = named - {pair.style, pair.to}
    if not (pair.style and pair.to) and (len(others) > 1 or (others and not pair.style and not pair.to)):
        raise RestyleError(f"{path} names no direction for '{pair.source[:40]}'. Fill in its style and to.")
    return pair.style or min(others, default=_SIDES[0]), pair.to or min(others, default=_SIDES[1])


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
