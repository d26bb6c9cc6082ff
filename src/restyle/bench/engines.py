"""Running `ar` in CTranslate2, as a user who wanted speed would, and other ways to run `nar`. None needs torch."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from restyle.api.model import Model
from restyle.bench.systems import IN_TORCH, ONE_LENGTH, PEER_KIND, System
from restyle.core.errors import style_index
from restyle.core.model_folder import open_model_folder
from restyle.core.params import Schema
from restyle.data.corpus import CorpusInfo
from restyle.methods.nar.unknown_words import output_words
from restyle.methods.rewriter import Rewriter, aligned

POSITIONS = 512
_PEER_BATCH_TOKENS = 1024


class PeerDescription(Schema):
    corpus: CorpusInfo
    extra_tokens: int


class Peer:
    """An `ar` model in CTranslate2, which decodes greedily in the precision that it was converted to."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        import ctranslate2

        description, self.vocabulary = open_model_folder(path, PEER_KIND, PeerDescription)
        self.corpus, self._extra_tokens = description.corpus, description.extra_tokens
        self._translators = [
            ctranslate2.Translator(str(path / str(style)), inter_threads=threads, intra_threads=1)
            for style in range(len(self.corpus.styles))
        ]

    def transfer(self, texts: Sequence[str], to: str) -> list[str]:
        """Rewrite the sentences as `NarModel.transfer` does."""
        translator, vocabulary = self._translators[style_index(self.corpus.styles, to)], self.vocabulary
        sentences, outputs = [self.corpus.tokenizer.words(text) for text in texts], [""] * len(texts)
        # UNK may be written only where the source has an unknown word, and CTranslate2 forbids it for a whole call.
        groups: dict[bool, list[int]] = {}
        for row, words in enumerate(sentences):
            if words:
                groups.setdefault(all(word in vocabulary for word in words), []).append(row)
        for known, rows in groups.items():
            results = translator.translate_batch(
                [sentences[row] for row in rows],
                beam_size=1,
                max_batch_size=_PEER_BATCH_TOKENS,
                batch_type="tokens",
                max_decoding_length=max(len(sentences[row]) for row in rows) + self._extra_tokens,
                disable_unk=known,
            )
            for row, result in zip(rows, results, strict=True):
                words = result.hypotheses[0][: len(sentences[row]) + self._extra_tokens]
                if not known:
                    words = output_words(list(map(vocabulary.index, words)), sentences[row], vocabulary)
                outputs[row] = " ".join(words)
        return outputs


def nar_copy(name: str, system: System, folder: Path) -> System:
    """Copy a NAR model so that it writes only the source's length, as with Ma and Li's B = 0, or runs in torch."""
    from restyle.methods.nar.base import GRAPH  # Not above, where a cold start would count it.
    from restyle.methods.nar.method import copy_with_decoding
    from restyle.methods.nar.settings import InferenceSettings

    copy_with_decoding(Path(system.folder), folder, InferenceSettings(length_radius=0 if name == ONE_LENGTH else None))
    if name == IN_TORCH:
        (folder / GRAPH).unlink(missing_ok=True)
    return System(name, system.kind, str(folder))


class ConvertedModel(Model):
    """A model in another engine, with the handling of text and the worker processes that our own models have."""

    def __init__(self, path: Path, workers: int = 1) -> None:
        self._path, engine = path, Peer(path)
        corpus = engine.corpus
        super().__init__(Rewriter(corpus, lambda texts, to, _: aligned(texts, engine.transfer(texts, to), corpus)))
        self._workers = workers

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self._path,)


@cache
def _reopen(path: Path) -> ConvertedModel:
    return ConvertedModel(path)
