"""The kind `compact`: one cut-down BART, which both labels a sentence and rewrites it."""

import gzip
import io
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
from tokenizers import Tokenizer

from restyle.core.model_folder import read_description, reporting_damage
from restyle.core.params import Schema
from restyle.core.processes import per_process
from restyle.data.corpus import CorpusInfo
from restyle.methods.checked_generator import Batch, CheckedGenerator
from restyle.methods.decoding import Decoding
from restyle.methods.method import Method
from restyle.methods.rewriter import Rewriter
from restyle.nn.ctranslate import beam_search, first_word_odds, placement

START, PAD, END, UNKNOWN = SPECIAL = ("<s>", "<pad>", "</s>", "<unk>")
NO_STYLE = "(no style)"
"""A label that is not a style."""
MOST_TOKENS = 160
"""A sentence with more tokens is left whole, and is never cut off."""
WEIGHTS, FILES = "model.bin.gz", ("config.json", "shared_vocabulary.json")
_BATCH_TOKENS = 768


class Description(Schema):
    corpus: CorpusInfo
    labels: list[str]
    """What the network tells apart: the styles that it writes, and any others."""
    decoding: Decoding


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

    greedy_first = False

    def __init__(self, folder: Path, labels: list[str], device: str = "cpu") -> None:
        with reporting_damage(folder, Exception, file="tokenizer.json"):  # The library has no error of its own.
            self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._labels, self._translator = labels, per_process(partial(_open, folder.absolute(), placement(device)))

    def spelling(self, character: str) -> str:
        return character

    def fits(self, text: str) -> bool:
        return len(self._tokens(text)) <= MOST_TOKENS

    def read(self, texts: Sequence[str], to: str) -> Iterator[Batch]:
        yield Batch(range(len(texts)), self._label(texts, to), partial(self._rewrites, texts, to))

    def _label(self, texts: Sequence[str], to: str) -> list[tuple[float, float]]:
        first = self.tokenizer.get_vocab_size()
        words = list(range(first, first + len(self._labels)))
        odds = first_word_odds(self._translator(), self._requests(texts, to), words, _BATCH_TOKENS)
        rows = (dict(zip(self._labels, row, strict=True)) for row in odds.tolist())
        return [(row[to], row.get(NO_STYLE, 0)) for row in rows]

    def checks(self, pairs: Sequence[tuple[str, str]], to: str) -> list[float]:
        """Check only that each rewrite has the style."""
        return [there for there, _ in self._label([rewrite for _, rewrite in pairs], to)]

    def _rewrites(self, texts: Sequence[str], to: str, places: Sequence[int], beam: int) -> list[dict[str, float]]:
        found, requests = [dict[str, float]() for _ in places], self._requests([texts[place] for place in places], to)
        searched = beam_search(self._translator(), requests, START, beam, _BATCH_TOKENS)
        for own, outputs in zip(found, searched, strict=True):
            for tokens, score in outputs:
                if set(tokens).isdisjoint(SPECIAL):
                    own.setdefault(" ".join(self.tokenizer.decoder.decode(tokens).split()), score)
        return found

    def _requests(self, texts: Sequence[str], to: str) -> list[list[str]]:
        return [[START, *self._tokens(text), END, *self._tokens(to), END] for text in texts]

    def _tokens(self, text: str) -> list[str]:
        """Tokenise the text after a space, so that its first word has the tokens that it has anywhere else."""
        return list(self.tokenizer.encode(f" {text}").tokens)


def load(path: Path, device: str) -> Rewriter:
    description = read_description(path, "compact", Description)
    engine = CompactEngine(path, description.labels, device)
    return CheckedGenerator(engine, description.decoding).rewriter(description.corpus)


COMPACT = Method(Description, [], load, on_gpu=True)
