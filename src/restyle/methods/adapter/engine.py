"""An adapted T5 on ONNX Runtime, in 8 bits. Nothing here needs torch."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from restyle.core.errors import RestyleError
from restyle.core.model_folder import reporting_damage
from restyle.core.processes import per_process
from restyle.methods.adapter.decoder import Decoder, Graphs, Prefix
from restyle.methods.adapter.preparing import NETWORK, prepared
from restyle.methods.adapter.prompts import MOST_TOKENS, Grade, Need, Tokens, check_prompt, rewrite_prompt
from restyle.methods.adapter.search import Answer, departures, greedy, has_ended, score
from restyle.methods.checked_generator import Batch
from restyle.nn.settings import PretrainedModel

_BATCH_TOKENS = 160
"""The prompts of a batch have about this many tokens. Attention, and the states that are kept, grow with its square."""


class AdapterEngine:
    """It opens the network at its first sentence, so that a mistaken command fails before anything is downloaded."""

    greedy_first = True

    def __init__(self, folder: Path, base: PretrainedModel | None) -> None:
        self._folder, self._base = folder.absolute(), base

    @cached_property
    def _opened(self) -> tuple[Tokens, Callable[[], Graphs]]:
        if not self._base:
            with reporting_damage(self._folder, Exception, file=f"{NETWORK}/"):
                return _open(self._folder / NETWORK)
        network = prepared(self._folder, self._base)
        try:
            return _open(network)
        except Exception as error:  # Neither library has an error of its own.
            raise RestyleError(f"Cannot open {network} ({error}). Delete that folder, and it is made again.") from None

    @property
    def _tokens(self) -> Tokens:
        return self._opened[0]

    def spelling(self, character: str) -> str:
        return self._tokens.spelling(character)

    def fits(self, text: str) -> bool:
        return len(self._tokens.ids(text)) <= MOST_TOKENS

    def read(self, texts: Sequence[str], to: str) -> Iterator[Batch]:
        for rows, decoder in self._decoders([rewrite_prompt(text, to) for text in texts], list(Need)):
            labels = [(there, nowhere) for _, there, nowhere in _first_word_odds(decoder, len(rows))]
            yield Batch(rows, labels, partial(self._rewrites, decoder, [texts[row] for row in rows]))

    def checks(self, pairs: Sequence[tuple[str, str]], to: str) -> list[float]:
        batches = self._decoders([check_prompt(*pair, to) for pair in pairs], [Grade.KEEPABLE, Grade.STYLE])
        return [right for rows, decoder in batches for right, _ in _first_word_odds(decoder, len(rows))]

    def _rewrites(
        self, decoder: Decoder, texts: list[str], places: Sequence[int], count: int
    ) -> list[dict[str, float]]:
        [first] = self._tokens.ids(Need.CHANGE, ended=False)
        drafts = {place: [first, *self._tokens.ids(texts[place], ended=False)] for place in places}
        best = greedy(decoder, [Answer.near(Prefix(place, (first,)), draft) for place, draft in drafts.items()])
        others = greedy(decoder, [answer for each in best for answer in departures(decoder, each, 1, count - 1)])
        scores = {answer: score(decoder, answer, 1) for answer in (*best, *others) if has_ended(answer)}
        found = {place: dict[str, float]() for place in places}
        for answer in sorted(scores, key=scores.__getitem__, reverse=True):
            # Every special token is written with "<", which the network cannot spell.
            if (text := self._tokens.text(answer.tokens[1:-1])) and "<" not in text:
                found[answer.prompt].setdefault(text, scores[answer])
        return list(found.values())

    def _decoders(self, prompts: list[str], answers: list[str]) -> Iterator[tuple[list[int], Decoder]]:
        """Encode the prompts a batch at a time, in their order."""
        encoded, words = list(map(self._tokens.ids, prompts)), [self._tokens.ids(answer)[0] for answer in answers]
        batches, room = list[list[int]](), 0
        for row, prompt in enumerate(encoded):
            if len(prompt) > room:
                batches.append([])
                room = _BATCH_TOKENS
            batches[-1].append(row)
            room -= len(prompt)
        return ((rows, Decoder(self._opened[1](), [encoded[row] for row in rows], words)) for rows in batches)


def _open(network: Path) -> tuple[Tokens, Callable[[], Graphs]]:
    return Tokens(network), per_process(partial(Graphs, network))


def _first_word_odds(decoder: Decoder, prompts: int) -> list[list[float]]:
    """Return for each prompt the probability of each of the decoder's words coming first, given that one does."""
    decoder.read(starts := list(map(Prefix, range(prompts))))
    scores = np.array([decoder.predictions[start].word_scores for start in starts])
    return list(np.exp(scores - np.logaddexp.reduce(scores, 1, keepdims=True)).tolist())
