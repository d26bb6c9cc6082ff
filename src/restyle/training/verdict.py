"""Judging a new model by its rewrites of dev, and the summary that tells its user whether it is fit to use."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from restyle.api.model import Model
from restyle.api.results import Result
from restyle.data.corpus import Corpus, Example
from restyle.metrics.metric import percent
from restyle.metrics.yardsticks import StyleWords
from restyle.nn.classifier import Classifier
from restyle.text.bleu import corpus_bleu, self_bleu
from restyle.text.tokens import Tokenizer
from restyle.text.units import unit_words
from restyle.training.heuristics import HeuristicChecks, RewriteHeuristics

_LEAST_ACCURACY = 50
_DOMINANT = 1 / 2
"""One word may be added to this share of a direction's rewrites. A sound model can add `not` to over a third."""
_LEAST_GAIN = 1
"""A smaller gain in BLEU over copying is within the noise of a dev set."""
_LENGTH_RATIO = 1.5
_LEAST_SOUND = 50
"""The % of the rewrites that it makes which must show no sign of a fault.

It was set to pass a fair model of Yelp, which has 60, and to fail poor ones of Shakespeare and of Chinese reviews.
"""
_LEAST_PASSED = 50
"""The % of the sentences that need a change which must get a rewrite that passes the model's own check."""
_MOST_LOST = 25


class DevScores(NamedTuple):
    accuracy: float
    self_bleu: float
    bleu: float | None


def dev_scores(outputs: Sequence[str], dev: Sequence[Example], selector: Classifier) -> DevScores:
    normalize = selector.corpus.tokenizer.normalize
    written, references = list(map(normalize, outputs)), [list(map(normalize, each.references)) for each in dev]
    return DevScores(
        percent(selector.hits(written, [each.to for each in dev])),
        self_bleu(written, [normalize(each.source) for each in dev]),
        corpus_bleu(written, references) if all(references) else None,
    )


def dominant_insertions(results: Sequence[Result], dev: Sequence[Example]) -> list[str]:
    """Return a word that is added, in place of nothing, to much of what is rewritten toward one style."""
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


def describe_checks(checks: Sequence[HeuristicChecks]) -> str:
    left, lost, broken = (100 - percent(column) for column in zip(*checks, strict=True))
    return (
        f"Of its {len(checks):,} rewrites, {left:.0f}% keep a word of the old style, {lost:.0f}% lose a word that has "
        f"no style, and {broken:.0f}% read far worse than their source."
    )


def judge(
    results: Sequence[Result],
    dev: Sequence[Example],
    ours: DevScores,
    copy: DevScores,
    checks: Sequence[HeuristicChecks] = (),
    accuracies: Mapping[str, float] | None = None,
) -> tuple[list[str], list[str]]:
    """Return remarks, and each reason why the model is not fit to use, with what would help.

    `checks` are those of the sentences that it changed, and `accuracies` are by target style.
    """
    insertions, faults = dominant_insertions(results, dev), []
    if ours.bleu is not None and copy.bleu is not None:
        if ours.bleu < copy.bleu + _LEAST_GAIN:
            standing = "further from" if ours.bleu < copy.bleu else "hardly nearer to"
            faults.append(
                f"Its rewrites are {standing} your pairs than the input is: their BLEU is {ours.bleu:.1f}, against "
                f"{copy.bleu:.1f}. Give more pairs or minutes."
            )
        return [f"{insertion}." for insertion in insertions], faults  # People's rewrites outweigh the checks below.
    if ours.accuracy < _LEAST_ACCURACY:
        faults.append(f"Only {ours.accuracy:.0f}% of its outputs have the target style. Give it more text, or pairs.")
    else:  # A good mean can hide a style that was never learnt.
        faults += [
            f"Toward '{to}', only {accuracy:.0f}% of its outputs have that style. Give it more such text, or pairs."
            for to, accuracy in (accuracies or {}).items()
            if accuracy < _LEAST_ACCURACY
        ]
    faults += [
        f"{insertion}. That can fool a classifier, and seldom a reader. Give it pairs." for insertion in insertions
    ]
    if checks and (sound := percent(map(all, checks))) < _LEAST_SOUND:
        faults.append(
            f"Only {sound:.0f}% of its rewrites turn the whole sentence, keep its meaning and read well. Give it "
            "pairs, or a pretrained network that knows the language."
        )
    return [describe_checks(checks)] if checks else [], faults


def judge_by_check(
    results: Sequence[Result], dev: Sequence[Example], tokenizer: Tokenizer
) -> tuple[list[str], list[str]]:
    """Return, for each target style, how many sentences got a rewrite that the model passed, and any that has too few.

    BLEU would not do. Where there are many right ways to rewrite a sentence, a copy is nearer to one of them than most.
    """
    remarks, faults = [], []
    for to in dict.fromkeys(each.to for each in dev):
        rows = zip(results, dev, strict=True)
        passed = [bool(result.edits) for result, each in rows if each.to == to and each.source not in each.references]
        count = (
            f"Toward '{to}', {sum(passed):,} of {len(passed):,} held-out sentences got a rewrite that passes its check"
        )
        if passed and percent(passed) < _LEAST_PASSED:
            faults.append(f"{count}, which is under half. Give more pairs or minutes.")
        elif passed:
            remarks.append(f"{count}.")
    kept = lost = 0
    for result, each in zip(results, dev, strict=True):
        old, wanted, new = (Counter(tokenizer.words(text)) for text in (each.source, each.references[0], result.output))
        if result.edits:
            kept, lost = kept + (old & wanted).total(), lost + ((old & wanted) - new).total()
    if 100 * lost > _MOST_LOST * kept:  # A network that has not learnt to copy has not learnt to check either.
        faults.append(
            f"Its rewrites lose {lost / kept:.0%} of the words that your pairs keep. Give more pairs or minutes."
        )
    return remarks, faults


_TOLD_APART = 70
"""The accuracy between two styles, where chance gives 50, below which a user is warned."""
_WORDS, _EDITS, _EXAMPLES = 12, 6, 10


def confusion_warnings(corpus: Corpus, selector: Classifier) -> list[str]:
    """Warn of each pair of styles that the classifier can hardly tell apart on dev."""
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
    heuristics: RewriteHeuristics | None = None,
    *,
    has_check: bool = False,
) -> tuple[list[str], list[str]]:
    """Return the lines of the summary, and each reason why the model is not fit to use.

    They tell what it has learnt of each style, its scores on `dev` as it was typed, and the verdict.
    """
    heuristics = heuristics or RewriteHeuristics(corpus)
    # Pairs can teach a style such as "shorter", which no sentence shows on its own, and so no classifier sees.
    is_relative, confusions = bool(corpus.pairs and confusions), () if corpus.pairs else confusions
    describe = partial(_describe_scores, is_relative=is_relative)
    # With contractions whole, or `wo` would be listed as a word.
    whole = {
        style: [" ".join(unit_words(line, corpus.info.tokenizer)) for line in own]
        for style, own in corpus.train.items()
    }
    corpus, results = (
        replace(corpus, train=whole),
        model.rewrite([each.source for each in dev], [each.to for each in dev]),
    )
    words, lines, accuracies = StyleWords(corpus, smoothing), [], {}
    for to in corpus.info.styles:
        if not (own := [result for result, each in zip(results, dev, strict=True) if each.to == to]):
            continue
        scores = dev_scores([result.output for result in own], [each for each in dev if each.to == to], selector)
        lines += ["", f"To {to}: {describe(scores, len(own))}"]
        accuracies[to] = scores.accuracy
        if not is_relative:
            lines.append(f"  Strongest style words: {', '.join(_strongest(words, corpus, to))}")
        lines.append(f"  Commonest edits: {_commonest_edits(own) or 'none'}")
    lines += ["", "Rewrites drawn at random"]
    for row in random.Random(0).sample(range(len(dev)), min(_EXAMPLES, len(dev))):
        result = results[row]
        lines += [f"    {result.source}", f"  → {result.output if result.edits else f'({result.status})'}"]
    ours, copy = (
        dev_scores(texts, dev, selector)
        for texts in ([result.output for result in results], [each.source for each in dev])
    )
    checks = [heuristics.check(each, result.output) for result, each in zip(results, dev, strict=True) if result.edits]
    by_check = has_check and corpus.pairs
    remarks, found = (
        judge_by_check(results, dev, corpus.info.tokenizer)
        if by_check
        else judge(results, dev, ours, copy, checks, accuracies)
    )
    return [
        *lines,
        "",
        f"In all: {describe(ours, len(dev))}.",
        f"Copying the input: {describe(copy, len(dev))}.",
        "These styles show only side by side, so there is no accuracy."
        if is_relative
        else "That is on dev, by the classifier that also chose the model, so other text will score lower.",
        *remarks,
        "",
        *(
            ["This model is not fit to use."]
            if confusions or found
            else ["No fault was found, but the checks are rough. Read its rewrites before you rely on it."]
        ),
        *(f"- {fault}" for fault in (*confusions, *found)),
    ], [*confusions, *found]


def _describe_scores(scores: DevScores, sentences: int, *, is_relative: bool) -> str:
    accuracy = "" if is_relative else f"accuracy {scores.accuracy:.1f}%, "
    bleu = "" if scores.bleu is None else f"BLEU against your pairs {scores.bleu:.1f}, "
    return f"{accuracy}{bleu}self-BLEU {scores.self_bleu:.1f}, on {sentences:,} sentences"


def _strongest(words: StyleWords, corpus: Corpus, style: str) -> list[str]:
    """Return the words that set it apart from every other style."""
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
