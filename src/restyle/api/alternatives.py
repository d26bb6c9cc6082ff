"""Several ranked rewrites of a text. Each goes through the same checks as the one that is made."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from restyle.api.joining import SplitPassage
from restyle.api.results import Result, distinct_rewrites, rank_by_rank
from restyle.methods.rewriter import Outcome, Status

Join = Callable[[Mapping[str, Outcome]], Result]
"""It makes a passage's result from an outcome for each of its sentences, and leaves out what is not safe."""


def with_alternatives(
    split: SplitPassage,
    outcomes: Mapping[str, Outcome],
    offers: Mapping[str, Sequence[Outcome]],
    join: Join,
    count: int,
) -> Result:
    """Return the passage's result, with up to `count` alternatives from the `offers` for its sentences.

    The nth has the nth rewrite of each sentence, or its best if it has fewer. The one that was made ranks first.
    """
    result, sentences = join(outcomes), [sentence for _, sentence in split.sentences]
    reports = zip(sentences, result.sentences, strict=True)
    ranked = {sentence: [outcomes[sentence]] * (report.status == Status.CHANGED) for sentence, report in reports}
    for rank in range(max((len(offers.get(sentence, ())) for sentence in ranked), default=0)):
        trial = {sentence: [*offers.get(sentence, ())[rank:], Outcome([])][0] for sentence in ranked}
        for sentence, report in zip(sentences, join(trial).sentences, strict=True):
            is_whole = report.status == Status.CHANGED and report.confidence is not None
            if is_whole and all(trial[sentence].changes != other.changes for other in ranked[sentence]):
                ranked[sentence].append(trial[sentence])
    varied = {sentence: own for sentence, own in ranked.items() if own}
    as_made = {sentence: outcomes[sentence] for sentence in sentences}
    texts = (join(as_made | dict(zip(varied, chosen, strict=True))) for chosen in rank_by_rank(varied.values()))
    return replace(result, alternatives=list(islice(distinct_rewrites(texts), count)))
