"""What a user needs to see, to judge a new model."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from statistics import fmean

from restyle.api.model import Model
from restyle.api.results import Result
from restyle.metrics.columns import percent
from restyle.metrics.yardsticks import StyleWords
from restyle.nn.classifier import Classifier
from restyle.rewriting.units import unit_words
from restyle.store.corpus import Corpus, Example
from restyle.training.soundness import Soundness
from restyle.training.verdict import Scores, judge, measure

_TOLD_APART = 70
"""The accuracy between two styles, where chance gives 50, below which a user is warned."""
_WORDS, _EDITS, _EXAMPLES = 12, 6, 10


def confusion_warnings(corpus: Corpus, selector: Classifier) -> list[str]:
    """One for each pair of styles that the classifier can hardly tell apart on dev."""
    styles = corpus.info.styles
    verdicts = [selector.probabilities(corpus.dev[style]) for style in styles]
    warnings = []
    for pair in combinations(range(len(styles)), 2):
        accuracy = fmean(percent(row[own] > row[other] for row in verdicts[own]) for own, other in (pair, pair[::-1]))
        if accuracy < _TOLD_APART:
            warnings.append(
                f"A classifier cannot tell '{styles[pair[0]]}' from '{styles[pair[1]]}': it is right on "
                f"{accuracy:.0f}% of dev, and chance gives 50%. Check the labels, or give it more text."
            )
    return warnings


def summarise(
    corpus: Corpus,
    dev: Sequence[Example],
    model: Model,
    selector: Classifier,
    smoothing: float,
    confusions: Sequence[str] = (),
    soundness: Soundness | None = None,
) -> tuple[list[str], list[str]]:
    """The lines of the summary, and each reason why the model is not fit to use.

    They tell what it has learnt of each style, its scores on `dev` as it was typed, and the verdict.
    """
    soundness = soundness or Soundness(corpus)
    # With contractions whole, or `wo` would be listed as a word.
    whole = {
        style: [" ".join(unit_words(line, corpus.info.tokenizer)) for line in own]
        for style, own in corpus.train.items()
    }
    corpus, results = (
        replace(corpus, train=whole),
        model.rewrite([each.source for each in dev], [each.to for each in dev]),
    )
    words, lines = StyleWords(corpus, smoothing), []
    for to in corpus.info.styles:
        lines += ["", f"To {to}"]
        if own := [result for result, each in zip(results, dev, strict=True) if each.to == to]:
            scores = measure([result.output for result in own], [each for each in dev if each.to == to], selector)
            lines[-1] += f": {_scores(scores, len(own))}"
        lines.append(f"  Strongest style words: {', '.join(_strongest(words, corpus, to))}")
        lines += [f"  Commonest edits: {_commonest_edits(own) or 'none'}"] * bool(own)
    lines += ["", "Rewrites drawn at random"]
    for row in random.Random(0).sample(range(len(dev)), min(_EXAMPLES, len(dev))):
        result = results[row]
        lines += [f"    {result.source}", f"  → {result.output if result.edits else f'({result.status})'}"]
    ours, copy = (
        measure(texts, dev, selector)
        for texts in ([result.output for result in results], [each.source for each in dev])
    )
    signs = [soundness.signs(each, result.output) for result, each in zip(results, dev, strict=True) if result.edits]
    remarks, found = judge(results, dev, ours, copy, signs)
    return [
        *lines,
        "",
        f"In all: {_scores(ours, len(dev))}.",
        f"Copying the input: {_scores(copy, len(dev))}.",
        "That is on dev, by the classifier that also chose the model, so other text will score lower.",
        *remarks,
        "",
        *(
            ["This model is not fit to use."]
            if confusions or found
            else ["No fault was found, but the checks are rough. Read its rewrites before you rely on it."]
        ),
        *(f"- {fault}" for fault in (*confusions, *found)),
    ], [*confusions, *found]


def _scores(scores: Scores, sentences: int) -> str:
    bleu = "" if scores.bleu is None else f" BLEU against your pairs {scores.bleu:.1f},"
    return f"accuracy {scores.accuracy:.1f}%,{bleu} self-BLEU {scores.self_bleu:.1f}, on {sentences:,} sentences"


def _strongest(words: StyleWords, corpus: Corpus, style: str) -> list[str]:
    """The words that set it apart from every other style."""
    others = [other for other in corpus.info.styles if other != style]
    candidates = {word for line in corpus.train[style] for word in line.split()}
    pulls = {word: min(words.pull(word, style, other) for other in others) for word in candidates}
    return sorted((word for word in pulls if pulls[word] > 0), key=lambda word: (-pulls[word], word))[:_WORDS]


def _commonest_edits(results: Sequence[Result]) -> str:
    counts = Counter(
        (edit.old.strip().lower(), edit.new.strip().lower()) for result in results for edit in result.edits
    )
    counts = Counter({(old, new): count for (old, new), count in counts.items() if old != new})
    return ", ".join(f"{old or '∅'} → {new or '∅'} ({count})" for (old, new), count in counts.most_common(_EDITS))
