"""The two networks on CTranslate2, in int8. Nothing here needs torch."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from restyle.core.model_folder import reporting_damage
from restyle.nn.ctranslate import per_process, placement

CRITIC_TOKENS = 256
MOST_TOKENS = 480
"""A sentence with more tokens is left whole, and is never cut off."""
_BATCH_TOKENS = 512


def prompt(text: str, to: str) -> str:
    return f"{to}: {text}"


def _open(engine: Any, folder: Path, device: str) -> tuple[Callable[[], Any], Tokenizer]:
    options = placement(device)
    with reporting_damage(folder.parent, Exception, file=f"{folder.name}/"):  # Neither library has an error of its own.
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # A user's "</s>" is text.
        return per_process(partial(engine, str(folder.absolute()), **options)), tokenizer


class Verdicts(NamedTuple):
    styles: NDArray[np.float32]
    """These are probabilities, as [texts, styles]. A text that mixes two styles gets about half of each."""
    natural: NDArray[np.float32]
    """[texts]: the probability that no word is out of place."""


class Critic:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self._encoder, self._tokenizer = _open(ctranslate2.Encoder, folder, device)
        self._tokenizer.enable_truncation(CRITIC_TOKENS)
        with reporting_damage(folder.parent, ValueError, EOFError, file=f"{folder.name}/head.npy"):
            self._head = np.load(folder / "head.npy", allow_pickle=False)

    def judge(self, texts: Sequence[str]) -> Verdicts:
        rows = [encoding.ids for encoding in self._tokenizer.encode_batch(list(texts))]
        logits, by_length = np.zeros((len(rows), len(self._head)), np.float32), dict[int, list[int]]()
        for number, row in enumerate(rows):
            by_length.setdefault(len(row), []).append(number)
        for length, numbers in by_length.items():
            for batch in np.array_split(numbers, math.ceil(len(numbers) * length / _BATCH_TOKENS)):
                states = self._encoder().forward_batch([rows[number] for number in batch]).last_hidden_state
                states = states.to_device(ctranslate2.Device.cpu).to(ctranslate2.DataType.float32)
                logits[batch] = np.asarray(states).mean(1) @ self._head[:, :-1].T + self._head[:, -1]
        styles = np.exp(logits[:, :-1] - logits[:, :-1].max(1, keepdims=True))
        return Verdicts(styles / styles.sum(1, keepdims=True), 1 / (1 + np.exp(-logits[:, -1].clip(-30, 30))))


class Generator:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self._translator, self._tokenizer = _open(ctranslate2.Translator, folder, device)

    def candidates(self, texts: Sequence[str], to: str, beam: int) -> list[dict[str, float]]:
        """Return each text's finished rewrites, with their mean log-probabilities.

        A text has none if it is too long, or has a character that the network cannot write back.
        """
        tokenizer, found = self._tokenizer, [dict[str, float]() for _ in texts]
        encoded = enumerate(tokenizer.encode_batch([prompt(text, to) for text in texts]))
        rows = sorted(
            (len(row), number, [tokenizer.id_to_token(index) for index in row.ids])
            for number, row in encoded
            if len(row) <= MOST_TOKENS and tokenizer.decode(row.ids).split() == prompt(texts[number], to).split()
        )
        while rows:
            size = max(1, min(_BATCH_TOKENS * 2, _BATCH_TOKENS * 3 // beam) // rows[0][0])
            batch, rows = rows[:size], rows[size:]
            limit = min(2 * batch[-1][0] + 10, MOST_TOKENS + 30)
            options = {"beam_size": beam, "num_hypotheses": beam, "return_scores": True, "disable_unk": True}
            results = self._translator().translate_batch(
                [row for *_, row in batch], max_decoding_length=limit, **options
            )
            for (_, number, _), result in zip(batch, results, strict=True):
                for tokens, score in zip(result.hypotheses, result.scores, strict=True):
                    text = " ".join(tokenizer.decode([tokenizer.token_to_id(token) or 0 for token in tokens]).split())
                    if text and len(tokens) < limit:
                        found[number].setdefault(text, score)
        return found
