"""Whether a new model is fit to use, from its rewrites of dev."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from restyle.api.results import Result
from restyle.metrics.columns import percent
from restyle.nn.classifier import Classifier
from restyle.store.corpus import Corpus, Example
from restyle.text.bleu import corpus_bleu, self_bleu
from restyle.training.soundness import Signs

_LEAST_ACCURACY = 50
_DOMINANT = 1 / 2
"""Of the changed sentences of a direction. A sound model of sentiment can add `not` to over a third."""
_LEAST_GAIN = 1
"""In BLEU over copying. Less is within the noise of a dev set."""
_LENGTH_RATIO = 1.5
_LEAST_SOUND = 50
"""The % of the rewrites that it makes which must show no sign of a fault. The bundled model has about 60."""


class Scores(NamedTuple):
    accuracy: float
    self_bleu: float
    bleu: float | None


def measure(outputs: Sequence[str], dev: Sequence[Example], selector: Classifier) -> Scores:
    normalize = selector.corpus.tokenizer.normalize
    written, references = list(map(normalize, outputs)), [list(map(normalize, each.references)) for each in dev]
    return Scores(
        percent(selector.hits(written, [each.to for each in dev])),
        self_bleu(written, [normalize(each.source) for each in dev]),
        corpus_bleu(written, references) if all(references) else None,
    )


def dominant_insertions(results: Sequence[Result], dev: Sequence[Example]) -> list[str]:
    """A word that is added, in place of nothing, to much of what is rewritten toward one style."""
    found = []
    for to in dict.fromkeys(each.to for each in dev):
        changed = [result for result, each in zip(results, dev, strict=True) if each.to == to and result.edits]
        added = Counter(word for result in changed for word in _added(result))
        for word, count in added.most_common(1):
            if count >= max(10, _DOMINANT * len(changed)):
                found.append(
                    f"Toward '{to}', it adds \"{word}\" to {count:,} of the {len(changed):,} sentences that it changes"
                )
    return found


def _added(result: Result) -> set[str]:
    pairs = ((edit.old.strip().lower(), edit.new.strip().lower()) for edit in result.edits)
    return {word for old, new in pairs if old in new and any(map(str.isalpha, word := new.replace(old, "", 1).strip()))}


def length_warnings(corpus: Corpus) -> list[str]:
    lengths = {style: fmean(len(line.split()) for line in lines) for style, lines in corpus.train.items()}
    short, long = min(lengths, key=lengths.__getitem__), max(lengths, key=lengths.__getitem__)
    if lengths[long] < _LENGTH_RATIO * lengths[short]:
        return []
    sizes = f"'{long}' has {lengths[long]:.0f} tokens a sentence, and '{short}' {lengths[short]:.0f}"
    return [f"{sizes}. A model may learn the length and not the style."]


def describe_signs(signs: Sequence[Signs]) -> str:
    left, lost, broken = (100 - percent(column) for column in zip(*signs, strict=True))
    return (
        f"Of its {len(signs):,} rewrites, {left:.0f}% keep a word of the old style, {lost:.0f}% lose a word that has "
        f"no style, and {broken:.0f}% read far worse than their source."
    )


def judge(
    results: Sequence[Result], dev: Sequence[Example], ours: Scores, copy: Scores, signs: Sequence[Signs] = ()
) -> tuple[list[str], list[str]]:
    """Remarks, and each reason why the model is not fit to use, with what would help.

    `signs` are those of the sentences that it changed.
    """
    insertions, faults = dominant_insertions(results, dev), []
    if ours.bleu is not None and copy.bleu is not None:
        if ours.bleu < copy.bleu + _LEAST_GAIN:
            faults.append("Its rewrites are hardly nearer to your pairs than the input is. Give more pairs or minutes.")
        return [f"{insertion}." for insertion in insertions], faults  # People's rewrites outweigh the signs below.
    if ours.accuracy < _LEAST_ACCURACY:
        faults.append(f"Only {ours.accuracy:.0f}% of its outputs have the target style. Give it more text, or pairs.")
    faults += [
        f"{insertion}. That can fool a classifier, and seldom a reader. Give it pairs." for insertion in insertions
    ]
    if signs and (sound := percent(map(all, signs))) < _LEAST_SOUND:
        faults.append(
            f"Only {sound:.0f}% of its rewrites turn the whole sentence, keep its meaning and read well. Give it "
            "pairs, or a pretrained network that knows the language."
        )
    return [describe_signs(signs)] if signs else [], faults
