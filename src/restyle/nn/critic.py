"""The critic, which filters pairs. It runs on CTranslate2 in 8 bits, without torch."""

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
from restyle.core.processes import per_process
from restyle.nn.ctranslate import placement

CRITIC_TOKENS = 256
_BATCH_TOKENS = 512


def open_network(engine: Any, folder: Path, device: str) -> tuple[Callable[[], Any], Tokenizer]:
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
        self._encoder, self._tokenizer = open_network(ctranslate2.Encoder, folder, device)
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
