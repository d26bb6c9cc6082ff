"""The network on CTranslate2, in int8. Nothing here needs torch."""

import gzip
import io
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from restyle.core.model_folder import reporting_damage
from restyle.nn.ctranslate import per_process, placement

START, PAD, END, UNKNOWN = SPECIAL = ("<s>", "<pad>", "</s>", "<unk>")
POSITIONS = 256
MOST_TOKENS = 160
"""A sentence with more tokens is left whole, and is never cut off."""
WEIGHTS, FILES = "model.bin.gz", ("config.json", "shared_vocabulary.json")
_BATCH_TOKENS = 768


def tokenize(tokenizer: Tokenizer, texts: Sequence[str]) -> list[list[str]]:
    """Tokenise each text after a space, so that its first word has the tokens that it has anywhere else."""
    return [tokenizer.encode(f" {text}").tokens for text in texts]


def request(text: list[str], to: list[str]) -> list[str]:
    """Build the encoder's input. The style comes last, so that a word has the same position in the decoder."""
    return [START, *text, END, *to, END]


def _open(folder: Path, options: dict[str, Any]) -> Any:
    with reporting_damage(
        folder, OSError, EOFError, zlib.error, RuntimeError, ValueError, file=f"{WEIGHTS} and its JSON"
    ):
        files = {name: io.BytesIO((folder / name).read_bytes()) for name in FILES}
        with gzip.open(folder / WEIGHTS) as weights:
            return ctranslate2.Translator(
                folder.name, files={"model.bin": weights, **files}, compute_type="int8", **options
            )


class Engine:
    """The decoder's first step gives a logit for each label, and its later steps write the rewrite."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        with reporting_damage(folder, Exception, file="tokenizer.json"):  # The library has no error of its own.
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._translator = per_process(partial(_open, folder.absolute(), placement(device)))

    def labels(self, texts: Sequence[list[str]], to: str, count: int) -> NDArray[np.float32]:
        """Return the probability of each label, as [texts, count]."""
        logits, first = np.zeros((len(texts), count), np.float32), self.tokenizer.get_vocab_size()
        for rows, requests in self._batches(texts, to):
            results = self._translator().translate_batch(
                requests, beam_size=1, max_decoding_length=1, return_logits_vocab=True
            )
            for row, result in zip(rows, results, strict=True):
                step = result.logits[0][0].to_device(ctranslate2.Device.cpu).to(ctranslate2.DataType.float32)
                logits[row] = np.asarray(step).ravel()[first : first + count]  # CUDA pads to a multiple of 16.
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)

    def rewrites(self, texts: Sequence[list[str]], to: str, beam: int) -> list[dict[str, float]]:
        """Return each text's finished rewrites, with their log-probabilities."""
        found = [dict[str, float]() for _ in texts]
        for rows, requests in self._batches(texts, to):
            limit = min(POSITIONS, 3 * len(requests[-1]) // 2 + 10)
            results = self._translator().translate_batch(
                requests,
                [[START]] * len(rows),
                beam_size=beam,
                num_hypotheses=beam,
                length_penalty=0,
                max_decoding_length=limit,
                return_scores=True,
            )
            for row, result in zip(rows, results, strict=True):
                for (_, *tokens), score in zip(result.hypotheses, result.scores, strict=True):
                    if 0 < len(tokens) < limit - 1 and set(tokens).isdisjoint(SPECIAL):
                        found[row].setdefault(" ".join(self.tokenizer.decoder.decode(tokens).split()), score)
        return found

    def _batches(self, texts: Sequence[list[str]], to: str) -> Iterator[tuple[list[int], list[list[str]]]]:
        [style], order = tokenize(self.tokenizer, [to]), sorted(range(len(texts)), key=lambda row: len(texts[row]))
        while order:
            size = max(1, _BATCH_TOKENS // (len(texts[order[0]]) + 8))
            rows, order = order[:size], order[size:]
            yield rows, [request(texts[row], style) for row in rows]
