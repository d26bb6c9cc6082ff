"""Running the default model on the samples. What it writes is then graded, outside the pipeline."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from default.recipe import decoding, teaching
from default.rows import Row, write_rows
from default.samples import Sample, draw
from restyle.api.joining import join, split_sentences
from restyle.api.keeping import Keep
from restyle.api.model import load
from restyle.api.results import Result
from restyle.data.corpus import CorpusInfo
from restyle.methods.adapter.engine import AdapterEngine
from restyle.methods.checked_generator import CheckedGenerator, Effort
from restyle.methods.rewriter import Outcome, Status
from restyle.text.documents.passages import Passage
from restyle.text.guard.check import changed_fact, names_an_opinion
from restyle.text.tokens import Tokenizer
from stage import Stage

CORPUS = CorpusInfo(
    styles=["negative", "positive", "formal", "informal", "neutral"],
    tokenizer=Tokenizer(),
    training_text="model-written pairs, and model-labelled grades of its own rewrites",
)


def offer_dev(stage: Stage) -> None:
    """Record every rewrite that a user could be given, with all that its confidence will be fitted to."""
    engine = AdapterEngine(Path(stage.values["model"]), teaching().base)
    generator, samples = CheckedGenerator(engine, decoding()), draw("dev")
    rows = (row for to in CORPUS.styles for row in _offers(generator, [each for each in samples if each.to == to], to))
    write_rows(Path(stage.values["out"]), list(rows))


def _offers(generator: CheckedGenerator, samples: list[Sample], to: str) -> Iterator[Row]:
    splits = {sample: split_sentences(Passage(sample.source)) for sample in samples}
    sentences = {sample: split.sentences[0][1] for sample, split in splits.items() if len(split.sentences) == 1}
    found = generator.offers(list(sentences.values()), to, Effort(generator.decoding.offers))
    guard = partial(changed_fact, to=to, opinion=names_an_opinion(to))
    for (sample, sentence), offers in zip(sentences.items(), found, strict=True):
        rewrites = []
        for changes, features, _ in offers.rewrites:
            result = join(splits[sample], {sentence: Outcome(changes)}, Keep(()), generator.rewriter(CORPUS), guard)
            rounded = {name: round(value, 3) for name, value in features._asdict().items()}
            rewrites.append({"changes": _changes(result), "features": rounded})
        yield {"key": sample.key, "group": sample.group, "to": to, "rewrites": rewrites}


def rewrite_test(stage: Stage) -> None:
    write_rows(Path(stage.values["out"]), outputs_of_test(Path(stage.values["model"])))


def outputs_of_test(folder: Path) -> list[Row]:
    """Record what a user gets at no threshold. A higher one only leaves some of these sentences as they were."""
    model, rows = load(folder), list[Row]()
    samples = [sample for sample in draw("test") if sample.to in model.styles]
    results = model.rewrite([each.source for each in samples], [each.to for each in samples], min_confidence=0)
    for sample, result in zip(samples, results, strict=True):
        made = [each.confidence or 0 for each in result.sentences if each.status == Status.CHANGED]
        rewrites = [{"changes": _changes(result), "confidence": min(made)}] if made else []
        rows.append({"key": sample.key, "group": sample.group, "to": sample.to, "rewrites": rewrites})
    return rows


def _changes(result: Result) -> list[tuple[int, int, str]]:
    return [(edit.start, edit.end, edit.new) for edit in result.edits]
