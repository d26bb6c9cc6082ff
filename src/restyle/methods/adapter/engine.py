"""An adapted T5 on CTranslate2, in 8 bits. Nothing here needs torch."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from numpy.typing import NDArray

from restyle.core.errors import RestyleError
from restyle.core.model_folder import reporting_damage
from restyle.methods.adapter.preparing import NETWORK, prepared
from restyle.methods.adapter.prompts import MOST_TOKENS, Grade, Need, Tokens, check_prompt, rewrite_prompt
from restyle.nn.ctranslate import beam_search, first_word_odds, per_process, placement
from restyle.nn.settings import PretrainedModel

_BATCH_TOKENS = 256
"""Beam search keeps about 1 MB for each token of a batch."""


class AdapterEngine:
    """It opens the network at its first sentence, so that a mistaken command fails before anything is downloaded."""

    def __init__(self, folder: Path, base: PretrainedModel | None, device: str = "cpu") -> None:
        self._folder, self._base, self._placement = folder.absolute(), base, placement(device)

    @cached_property
    def _opened(self) -> tuple[Tokens, Callable[[], Any]]:
        if not self._base:
            with reporting_damage(self._folder, Exception, file=f"{NETWORK}/"):
                return self._open(self._folder / NETWORK)
        network = prepared(self._folder, self._base)
        try:
            return self._open(network)
        except Exception as error:  # The tokeniser's library has no error of its own.
            raise RestyleError(f"Cannot open {network} ({error}). Delete that folder, and it is made again.") from None

    def _open(self, network: Path) -> tuple[Tokens, Callable[[], Any]]:
        os.environ.setdefault("CT2_PACKED_GEMM", "0")  # Packed weights take 700 MB more, to save a tenth of the time.
        translator = partial(ctranslate2.Translator, str(network), compute_type="int8", **self._placement)
        return Tokens(network), per_process(translator)

    @property
    def _tokens(self) -> Tokens:
        return self._opened[0]

    def spelling(self, character: str) -> str:
        return self._tokens.spelling(character)

    def fits(self, text: str) -> bool:
        return len(self._tokens.ids(text)) <= MOST_TOKENS

    def labels(self, texts: Sequence[str], to: str) -> list[tuple[float, float]]:
        odds = self._first_words([rewrite_prompt(text, to) for text in texts], list(Need))
        return [(there, nowhere) for _, there, nowhere in odds.tolist()]

    def checks(self, pairs: Sequence[tuple[str, str]], to: str) -> list[float]:
        odds = self._first_words([check_prompt(*pair, to) for pair in pairs], [Grade.KEEPABLE, Grade.STYLE])
        return list(odds[:, 0].tolist())

    def rewrites(self, texts: Sequence[str], to: str, beam: int) -> list[dict[str, float]]:
        prompts = [self._tokens.of(rewrite_prompt(text, to)) for text in texts]
        found = [dict[str, float]() for _ in texts]
        [first] = self._tokens.of(Need.CHANGE, ended=False)
        for own, outputs in zip(
            found, beam_search(self._opened[1](), prompts, first, beam, _BATCH_TOKENS), strict=True
        ):
            for tokens, score in outputs:
                # Every special token is written with "<", which the network cannot spell.
                if (text := self._tokens.text(tokens)) and "<" not in text:
                    own.setdefault(text, score)
        return found

    def _first_words(self, prompts: list[str], answers: list[str]) -> NDArray[np.float32]:
        words = [self._tokens.ids(answer)[0] for answer in answers]
        return first_word_odds(self._opened[1](), list(map(self._tokens.of, prompts)), words, 2 * _BATCH_TOKENS)
