"""An adapted T5 on ONNX Runtime, in 8 bits. Nothing here needs torch."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from restyle.core.errors import RestyleError
from restyle.core.model_folder import reporting_damage
from restyle.core.processes import per_process
from restyle.methods.adapter.decoder import Decoder, Graphs
from restyle.methods.adapter.preparing import NETWORK, prepared
from restyle.methods.adapter.prompts import MOST_TOKENS, Grade, Need, Tokens, check_prompt, rewrite_prompt
from restyle.methods.adapter.search import Answer, departures, greedy, has_ended, score
from restyle.methods.checked_generator import Batch
from restyle.nn.settings import PretrainedModel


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
        """Read each text as a batch of its own, so that no other text can change its result."""
        for row, text in enumerate(texts):
            decoder = self._decoder(rewrite_prompt(text, to), list(Need))
            _, there, nowhere = _first_word_odds(decoder)
            yield Batch([row], [(there, nowhere)], partial(self._rewrites, decoder, text))

    def checks(self, pairs: Sequence[tuple[str, str]], to: str) -> list[float]:
        decoders = (self._decoder(check_prompt(*pair, to), [Grade.KEEPABLE, Grade.STYLE]) for pair in pairs)
        return [right for right, _ in map(_first_word_odds, decoders)]

    def _rewrites(self, decoder: Decoder, text: str, places: Sequence[int], count: int) -> list[dict[str, float]]:
        if not places:
            return []
        [first] = self._tokens.ids(Need.CHANGE, ended=False)
        [best] = greedy(decoder, [Answer.near((first,), [first, *self._tokens.ids(text, ended=False)])])
        others = greedy(decoder, departures(decoder, best, 1, count - 1))
        scores = {answer: score(decoder, answer, 1) for answer in (best, *others) if has_ended(answer)}
        found = dict[str, float]()
        for answer in sorted(scores, key=scores.__getitem__, reverse=True):
            # Every special token is written with "<", which the network cannot spell.
            if (rewrite := self._tokens.text(answer[1:-1])) and "<" not in rewrite:
                found.setdefault(rewrite, scores[answer])
        return [found]

    def _decoder(self, prompt: str, answers: list[str]) -> Decoder:
        return Decoder(self._opened[1](), self._tokens.ids(prompt), [self._tokens.ids(each)[0] for each in answers])


def _open(network: Path) -> tuple[Tokens, Callable[[], Graphs]]:
    return Tokens(network), per_process(partial(Graphs, network))


def _first_word_odds(decoder: Decoder) -> list[float]:
    """Return the probability of each of the decoder's words coming first, given that one does."""
    decoder.read([()])
    scores = np.array(decoder.predictions[()].word_scores)
    return list(np.exp(scores - np.logaddexp.reduce(scores)).tolist())
