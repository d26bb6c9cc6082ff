"""The network on CTranslate2, in int8. Nothing here needs torch."""

import gzip
import io
import zlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
from tokenizers import Tokenizer

from restyle.core.model_folder import reporting_damage
from restyle.methods.compact.model import NO_STYLE
from restyle.nn.ctranslate import beam_search, first_word_odds, per_process, placement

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


class CompactEngine:
    """The decoder's first step gives a logit for each label, and its later steps write the rewrite."""

    def __init__(self, folder: Path, labels: list[str], device: str = "cpu") -> None:
        with reporting_damage(folder, Exception, file="tokenizer.json"):  # The library has no error of its own.
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._labels, self._translator = labels, per_process(partial(_open, folder.absolute(), placement(device)))

    def spelling(self, character: str) -> str:
        return character

    def fits(self, text: str) -> bool:
        return len(tokenize(self.tokenizer, [text])[0]) <= MOST_TOKENS

    def labels(self, texts: Sequence[str], to: str) -> list[tuple[float, float]]:
        first = self.tokenizer.get_vocab_size()
        words = list(range(first, first + len(self._labels)))
        odds = first_word_odds(self._translator(), self._requests(texts, to), words, _BATCH_TOKENS)
        rows = (dict(zip(self._labels, row, strict=True)) for row in odds.tolist())
        return [(row[to], row.get(NO_STYLE, 0)) for row in rows]

    def checks(self, pairs: Sequence[tuple[str, str]], to: str) -> list[float]:
        """Check only that each rewrite has the style."""
        return [there for there, _ in self.labels([rewrite for _, rewrite in pairs], to)]

    def rewrites(self, texts: Sequence[str], to: str, beam: int) -> list[dict[str, float]]:
        found = [dict[str, float]() for _ in texts]
        searched = beam_search(self._translator(), self._requests(texts, to), START, beam, _BATCH_TOKENS)
        for own, outputs in zip(found, searched, strict=True):
            for tokens, score in outputs:
                if set(tokens).isdisjoint(SPECIAL):
                    own.setdefault(" ".join(self.tokenizer.decoder.decode(tokens).split()), score)
        return found

    def _requests(self, texts: Sequence[str], to: str) -> list[list[str]]:
        style, *rows = tokenize(self.tokenizer, [to, *texts])
        return [request(row, style) for row in rows]
