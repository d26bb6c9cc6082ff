"""Running a pretrained encoder through ONNX Runtime. It is fetched when it is first needed."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import BertWordPieceTokenizer, Encoding, Tokenizer

from restyle.core.processes import asked_threads
from restyle.core.storage import read_json
from restyle.metrics.quality.graph import encoder_session, relative_positions
from restyle.metrics.quality.models import JudgeCheckpoint
from restyle.nn.hub import locate

Floats = NDArray[np.float32]
MAX_TOKENS = 512


class OnnxEncoder:
    """The first `layers` layers of an encoder."""

    def __init__(self, model: JudgeCheckpoint, layers: int, threads: int = 0) -> None:
        self.model, self.layers = model, layers
        self._threads = threads or asked_threads() or os.cpu_count()

    def encode(self, texts: Sequence[str] | Sequence[tuple[str, str]]) -> list[Encoding]:
        """Tokenise texts, or pairs of them. Tokens beyond the most that the network reads are left out."""
        return [self._tokenizer.encode(*([text] if isinstance(text, str) else text)) for text in texts]

    def states(self, encodings: Sequence[Encoding]) -> list[Floats]:
        """Return the states of each encoding, as [tokens, width].

        Each text runs alone on one thread. Batches would save a tenth of the time, but their rounding differs, and a
        score would then depend on the other texts.
        """
        if not encodings:
            return []
        session, inputs = self._session, list(map(self._inputs, encodings))
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(lambda each: session.run(None, each)[0][0], inputs))

    def logits(self, texts: Sequence[str]) -> list[Floats]:
        """Return the logits of a BERT's own classifier, for each text."""
        firsts = (states[0] for states in self.states(self.encode(texts)))
        return [self._linear("classifier", np.tanh(self._linear("bert.pooler.dense", first))) for first in firsts]

    def _linear(self, name: str, inputs: Floats) -> Floats:
        weight, bias = (self._checkpoint.get_tensor(f"{name}.{part}") for part in ("weight", "bias"))
        return np.asarray(weight @ inputs + bias)

    def _embeddings(self, encoding: Encoding) -> Floats:
        table = self._checkpoint.get_slice(self._key("embeddings.word_embeddings.weight"))
        return np.concatenate([table[index : index + 1] for index in encoding.ids])

    def _inputs(self, encoding: Encoding) -> dict[str, NDArray[Any]]:
        words = self._embeddings(encoding)
        if self._config.get("relative_attention"):
            return {"embeddings": words[None], **relative_positions(self._config, len(words))}
        places, types = (self._weight(f"embeddings.{kind}_embeddings.weight") for kind in ("position", "token_type"))
        return {"embeddings": (words + places[: len(words)] + types[encoding.type_ids])[None]}

    def _weight(self, name: str) -> Floats:
        return np.asarray(self._checkpoint.get_tensor(self._key(name)))

    def _key(self, name: str) -> str:
        return f"{self._config['model_type'].removesuffix('-v2')}.{name}"

    @cached_property
    def _session(self) -> Any:
        return encoder_session(self._config, self._weight, self.layers)

    @cached_property
    def _tokenizer(self) -> Any:
        file = str(self._files / self.model.vocabulary)
        tokenizer = Tokenizer.from_file(file) if file.endswith(".json") else BertWordPieceTokenizer(file)
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        return tokenizer

    @cached_property
    def _config(self) -> dict[str, Any]:
        return dict(read_json(self._files / "config.json"))

    @cached_property
    def _checkpoint(self) -> Any:
        return safe_open(self._files / "model.safetensors", framework="numpy")

    @cached_property
    def _files(self) -> Path:
        return locate(self.model)
