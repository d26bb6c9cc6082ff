"""Greedy decoding that takes the source as a draft, as in Sun et al. (2021), and a search for rewrites near its result.

One pass of the decoder tries several tokens of the draft. They are kept as far as each is the token that the network
would have chosen, so the draft changes only the number of passes.
"""

from collections.abc import Sequence
from heapq import nlargest
from typing import NamedTuple

from restyle.methods.adapter.decoder import Decoder, Prefix

END = 1
"""T5 ends a text with this token."""
_DRAFT_ALONE, _DRAFT_AMONG_OTHERS = 10, 5
"""How many tokens to try at once. A pass for one answer mostly waits for memory, so it has room for more of them."""
_LONGEST = 256


class Answer(NamedTuple):
    start: Prefix
    draft: Sequence[int]
    """What it will probably be much like."""
    limit: int
    """It is given up if it has not ended at this many tokens."""

    @classmethod
    def near(cls, start: Prefix, draft: Sequence[int]) -> "Answer":
        return cls(start, draft, min(_LONGEST, 3 * len(draft) // 2 + 20))


def greedy(decoder: Decoder, answers: Sequence[Answer]) -> list[Prefix]:
    """Continue each answer with the likeliest token, until it ends or reaches its limit."""
    prefixes, going = [answer.start for answer in answers], list(range(len(answers)))
    while True:
        wanted = {}
        for row in going:
            prefix, (_, draft, limit) = prefixes[row], answers[row]
            while (is_open := not has_ended(prefix) and len(prefix) < limit) and prefix in decoder.predictions:
                prefix = (*prefix, decoder.predictions[prefix].choices[0])
            prefixes[row] = prefix
            if is_open:
                wanted[row] = _guess(prefix, draft)
        if not wanted:
            return prefixes
        going, ahead = list(wanted), _DRAFT_ALONE if len(wanted) == 1 else _DRAFT_AMONG_OTHERS
        decoder.read((*prefixes[row], *guess[:ahead]) for row, guess in wanted.items())


def has_ended(prefix: Prefix) -> bool:
    return prefix[-1:] == (END,)


def _guess(written: Sequence[int], draft: Sequence[int]) -> Sequence[int]:
    """Return what follows the place in the draft that has the longest ending in common with what is written."""

    def common(place: int) -> int:
        pairs = enumerate(zip(reversed(written), reversed(draft[:place]), strict=False))
        return next((count for count, (ours, theirs) in pairs if ours != theirs), min(place, len(written)))

    places = [place + 1 for place, token in enumerate(draft) if token in written[-1:]]
    return draft[max(places, key=lambda place: (common(place), -abs(place - len(written)))) :] if places else ()


def steps(answer: Prefix, given: int) -> list[Prefix]:
    """List the prefixes at which the network chose a token of the answer. Its first `given` tokens were not chosen."""
    return [answer[:length] for length in range(given, len(answer))]


def score(decoder: Decoder, answer: Prefix, given: int) -> float:
    """Return the log-probability of an answer's tokens after the first `given`."""
    predictions = (decoder.predictions[prefix] for prefix in steps(answer, given))
    chosen = zip(predictions, answer[given:], strict=True)
    return sum(each.scores[each.choices.index(token)] for each, token in chosen)


def departures(decoder: Decoder, best: Prefix, given: int, count: int) -> list[Answer]:
    """Start `count` answers that leave the greedy one, at the tokens which came nearest to being chosen instead."""
    nearness = {
        (*prefix, token): own - each.scores[0]
        for prefix in steps(best, given)
        for each in [decoder.predictions[prefix]]
        for token, own in zip(each.choices[1:], each.scores[1:], strict=True)
    }
    draft = [token for token in best if token != END]
    return [Answer.near(start, draft) for start in nlargest(count, nearness, nearness.__getitem__)]
