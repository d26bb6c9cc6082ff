"""An adapter's rewrites of sentences that it has not seen. Once they are graded, they teach the next round."""

import random
import shutil
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import regex

from default import DATA
from default.lessons import first_pairs, pair_lessons
from default.recipe import teaching, to_grade
from default.rows import Row, read_rows, write_rows
from default.samples import SPLITS, draw
from default.sentences import sentence_of, texts_of
from default.training import smoothed_start
from judge.graded import read_graded
from restyle.methods.adapter.engine import AdapterEngine
from restyle.methods.adapter.prompts import Tokens
from restyle.methods.adapter.weights import ADAPTER, write_adapter
from restyle.nn.hub import locate
from restyle.text.guard.check import changed_fact, names_an_opinion
from restyle.text.model_input import ModelInput
from restyle.text.sentences import sentence_spans
from stage import Stage

_MARKUP = regex.compile(r"http|[\n\r<>`{]")
_WORDS, _BEAM, _KEPT, _AT_ONCE = range(3, 36), 4, 3, 24
_SURELY_FINE = 0.8
"""A sentence is rewritten unless it is this likely to need no change, so the grades also settle doubtful labels."""


def rewrite_drafts(stage: Stage) -> None:
    lessons, _ = pair_lessons(Tokens(locate(teaching().base)), teaching())
    with TemporaryDirectory() as folder:
        write_adapter(Path(folder, ADAPTER), smoothed_start(stage, lessons).matrices())
        _rewrite_unseen(Path(folder), "draft", [], Path(stage.values["out"]))


def rewrite_again(stage: Stage) -> None:
    """Rewrite other sentences with the adapter of the second round."""
    with TemporaryDirectory() as folder:
        shutil.copy(stage.values["start"], Path(folder, ADAPTER))
        _rewrite_unseen(Path(folder), "finish", read_rows(DATA / "graded" / "draft.jsonl"), Path(stage.values["out"]))


def _rewrite_unseen(folder: Path, name: str, graded: list[Row], out: Path) -> None:
    recipe, rows = teaching(), list[Row]()
    engine, rng = AdapterEngine(folder, recipe.base), random.Random(recipe.seed)
    seen = [text for pair in chain(*first_pairs(recipe, rng)) for text in (pair.source, pair.target)]
    seen += [sample.source for split in SPLITS for sample in draw(split)]
    seen += [each.rewrite.source for each in read_graded()]  # The judge shares no sentence with this model.
    used = set(map(_letters, [*seen, *map(sentence_of, graded)]))
    for origin, counts in to_grade(name).items():
        for to, count in counts.items():
            pool = unseen_sentences(origin, texts_of(origin), used, rng)
            own = list(islice(_rewritten(engine, pool, to, rng, calm=to in recipe.ignores_capitals), count))
            used |= {_letters(row["source"]) for row in own}
            write_rows(out, rows := rows + own)


def _letters(text: str) -> str:
    return str(regex.sub(r"\W", "", text.lower()))


def unseen_sentences(origin: str, texts: list[str], used: set[str], rng: random.Random) -> Iterator[Row]:
    """Yield the texts' sentences in random order, each once, but for those whose letters are `used`."""
    spans, used = [(number, *span) for number, text in enumerate(texts) for span in sentence_spans(text)], set(used)
    for number, start, end in rng.sample(spans, len(spans)):
        source = texts[number][start:end]
        if len(source.split()) in _WORDS and not _MARKUP.search(source) and _letters(source) not in used:
            used.add(_letters(source))
            yield {"origin": origin, "text": number, "start": start, "end": end, "source": source}


def _rewritten(engine: AdapterEngine, pool: Iterator[Row], to: str, rng: random.Random, *, calm: bool) -> Iterator[Row]:
    """Give each sentence that may need a change the likeliest rewrite that the guard passes, and some of the others."""
    while rows := list(islice(pool, _AT_ONCE)):
        inputs = [ModelInput.of(row["source"], engine.spelling, calm=calm) for row in rows]
        for batch in engine.read([each.text for each in inputs], to):
            places = [place for place, label in enumerate(batch.labels) if sum(label) < _SURELY_FINE]
            for place, texts in zip(places, batch.rewrites(places, _BEAM), strict=True):
                row, read = rows[batch.rows[place]], inputs[batch.rows[place]]
                sound = (text for text in texts if not changed_fact(read.text, text, to, opinion=names_an_opinion(to)))
                rewrites = list(filter(None, map(read.changes, sound)))
                others = rng.sample(rewrites[1:], min(_KEPT - 1, len(rewrites[1:])))
                yield {**row, "to": to, "rewrites": [*rewrites[:1], *others]}
