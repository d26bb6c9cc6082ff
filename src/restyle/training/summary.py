"""What a user needs to see, to judge a new model."""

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
from restyle.text.bleu import self_bleu

_TOLD_APART = 70
"""The accuracy between two styles, where chance gives 50, below which a user is warned."""
_WORDS, _EDITS, _EXAMPLES = 12, 6, 3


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
                f"{accuracy:.0f}% of dev, and chance gives 50%. Rewrites between them will mean little."
            )
    return warnings


def summarise(
    corpus: Corpus, dev: Sequence[Example], model: Model, selector: Classifier, smoothing: float
) -> list[str]:
    """For each style and for all, the scores on `dev` as it was typed, and what the model has learnt."""
    tokenizer = corpus.info.tokenizer
    # With contractions whole, or `wo` would be listed as a word.
    whole = {style: [" ".join(unit_words(line, tokenizer)) for line in own] for style, own in corpus.train.items()}
    corpus = replace(corpus, train=whole)
    words, lines, hits, outputs, sources = StyleWords(corpus, smoothing), [], list[bool](), list[str](), list[str]()
    for to in corpus.info.styles:
        lines += ["", f"To {to}"]
        if results := model.rewrite([example.source for example in dev if example.to == to], to):
            asked = [tokenizer.normalize(result.source) for result in results]
            written = [tokenizer.normalize(result.output) for result in results]
            turned = selector.hits(written, [to] * len(written))
            hits, outputs, sources = hits + turned, outputs + written, sources + asked
            lines[-1] += f": {_scores(turned, written, asked)}"
        lines.append(f"  Strongest style words: {', '.join(_strongest(words, corpus, to))}")
        if results:
            lines.append(f"  Commonest edits: {_commonest_edits(results) or 'none'}")
            for result in [result for result in results if result.edits][:_EXAMPLES]:
                lines += [f"    {result.source}", f"  → {result.output}"]
    return [
        *lines,
        "",
        f"In all: {_scores(hits, outputs, sources)}.",
        "That is on dev, by the classifier that also chose the model, so other text will score lower.",
        "If the style words or the edits are names of things, the model has learnt a topic and not a style.",
    ]


def _scores(hits: list[bool], outputs: list[str], sources: list[str]) -> str:
    return f"accuracy {percent(hits):.1f}%, self-BLEU {self_bleu(outputs, sources):.1f}, on {len(hits):,} sentences"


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
    return ", ".join(f"{old or '∅'} → {new or '∅'} ({count})" for (old, new), count in counts.most_common(_EDITS))
