"""The peer: an `ar` model in CTranslate2, which is what a user who wanted a fast AR model would run. No torch."""

from collections.abc import Sequence
from pathlib import Path

import ctranslate2

from restyle.core.errors import style_index
from restyle.core.schema import Schema
from restyle.methods.nar.spelling import spell
from restyle.store.corpus import CorpusInfo
from restyle.store.model_folder import open_model_folder

PEER_KIND = "ctranslate2"
POSITIONS = 512
_BATCH_TOKENS = 1024


class PeerDescription(Schema):
    corpus: CorpusInfo
    extra_tokens: int


class Peer:
    """Greedy decoding, in the precision that the folder was converted to."""

    def __init__(self, path: Path, threads: int = 1) -> None:
        description, self.vocabulary = open_model_folder(path, PEER_KIND, PeerDescription)
        self.corpus, self._extra_tokens = description.corpus, description.extra_tokens
        self._translators = [
            ctranslate2.Translator(str(path / str(style)), inter_threads=threads, intra_threads=1)
            for style in range(len(self.corpus.styles))
        ]

    def transfer(self, texts: Sequence[str], to: str) -> list[str]:
        """What `NarModel.transfer` gives for the same sentences."""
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
                max_batch_size=_BATCH_TOKENS,
                batch_type="tokens",
                max_decoding_length=max(len(sentences[row]) for row in rows) + self._extra_tokens,
                disable_unk=known,
            )
            for row, result in zip(rows, results, strict=True):
                words = result.hypotheses[0][: len(sentences[row]) + self._extra_tokens]
                if not known:
                    words = spell(list(map(vocabulary.index, words)), sentences[row], vocabulary)
                outputs[row] = " ".join(words)
        return outputs
