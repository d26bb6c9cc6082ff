"""The draft's rewrites of sentences that it has not seen. Once they are graded, they teach the check."""

import random
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import regex

from default import DATA
from default.lessons import pair_lessons
from default.recipe import teaching
from default.rows import Row, write_rows
from default.samples import draw
from default.training import smoothed_draft
from default.written_pairs import fetch_texts, read_written_pairs
from restyle.methods.adapter.engine import AdapterEngine
from restyle.methods.adapter.prompts import Tokens
from restyle.methods.adapter.weights import ADAPTER, write_adapter
from restyle.nn.hub import locate
from restyle.text.guard.check import changed_fact, names_an_opinion
from restyle.text.model_input import ModelInput
from restyle.text.sentences import sentence_spans
from stage import Stage

_WANTED = {
    "positive": {"restaurants": 300, "films": 280},
    "negative": {"restaurants": 260, "films": 240},
    "formal": {"software": 240, "requests": 120, "news": 140, "restaurants": 80},
    "informal": {"software": 120, "requests": 90, "news": 130, "films": 130},
    "neutral": {"news": 540, "software": 60},
}
"""How many sentences of each origin to rewrite in each style."""
_MARKUP = regex.compile(r"http|[\n\r<>`{]")
_WORDS, _BEAM, _KEPT, _AT_ONCE = range(3, 33), 4, 3, 48


def _letters(text: str) -> str:
    return str(regex.sub(r"\W", "", text.lower()))


def unseen_sentences(origin: str, texts: list[str], used: set[str], rng: random.Random) -> Iterator[Row]:
    """Yield a text's sentences in random order, but for those whose letters are `used`, and add them to that."""
    spans = [(number, *span) for number, text in enumerate(texts) for span in sentence_spans(text)]
    for number, start, end in rng.sample(spans, len(spans)):
        source = texts[number][start:end]
        if len(source.split()) in _WORDS and not _MARKUP.search(source) and _letters(source) not in used:
            used.add(_letters(source))
            yield {"origin": origin, "text": number, "start": start, "end": end, "source": source}


def rewrite_drafts(stage: Stage) -> None:
    recipe, texts = teaching(), fetch_texts()
    used = {_letters(pair.source) for pair in read_written_pairs(DATA.with_name("pairs"), texts)}
    used |= {_letters(sample.source) for split in ("dev", "test") for sample in draw(split)}
    rng, rows = random.Random(recipe.seed), list[Row]()
    pools = {origin: unseen_sentences(origin, own, used, rng) for origin, own in texts.items()}
    with TemporaryDirectory() as folder:
        lessons, _ = pair_lessons(Tokens(locate(recipe.base)), recipe)
        write_adapter(Path(folder, ADAPTER), smoothed_draft(stage, lessons).matrices())
        engine = AdapterEngine(Path(folder), recipe.base)
        for to, counts in _WANTED.items():
            for origin, count in counts.items():
                own = _needing(engine, pools[origin], to, count, calm=to in recipe.ignores_capitals)
                rows += _rewritten(engine, own, to, rng)
                write_rows(Path(stage.values["out"]), rows)


def _needing(
    engine: AdapterEngine, pool: Iterator[Row], to: str, count: int, *, calm: bool
) -> list[tuple[Row, ModelInput]]:
    """Take sentences from the pool until the draft has found that `count` of them need a change."""
    found = list[tuple[Row, ModelInput]]()
    while len(found) < count and (rows := [row for _, row in zip(range(_AT_ONCE), pool, strict=False)]):
        read = [ModelInput.of(row["source"], engine.spelling, calm=calm) for row in rows]
        labels = [label for batch in engine.read([each.text for each in read], to) for label in batch.labels]
        found += [(row, each) for row, each, label in zip(rows, read, labels, strict=True) if sum(label) < 0.5]
    return found[:count]


def _rewritten(engine: AdapterEngine, own: list[tuple[Row, ModelInput]], to: str, rng: random.Random) -> Iterator[Row]:
    """Keep the likeliest rewrite that the guard passes, and some of the others."""
    batches = engine.read([read.text for _, read in own], to)
    found = (texts for batch in batches for texts in batch.rewrites(range(len(batch.rows)), _BEAM))
    for (row, read), texts in zip(own, found, strict=True):
        sound = (text for text in texts if not changed_fact(read.text, text, to, opinion=names_an_opinion(to)))
        rewrites = list(filter(None, map(read.changes, sound)))
        others = rng.sample(rewrites[1:], min(_KEPT - 1, len(rewrites[1:])))
        yield {**row, "to": to, "rewrites": [*rewrites[:1], *others]}
