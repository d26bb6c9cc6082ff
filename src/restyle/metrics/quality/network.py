"""Running a pretrained encoder through ONNX Runtime. It is fetched and converted when it is first needed."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import BertWordPieceTokenizer, Encoding, Tokenizer

from restyle.core.processes import asked_threads
from restyle.core.storage import read_json, whole_file
from restyle.metrics.cache import code_digest
from restyle.metrics.quality.graph import encoder_graph, relative_positions
from restyle.metrics.quality.models import JudgeCheckpoint
from restyle.nn.hub import locate

Floats = NDArray[np.float32]
MAX_TOKENS = 512


class OnnxEncoder:
    """An encoder that gives the states of `layers`, counted from 1. Its converted graph is kept in `folder`."""

    def __init__(self, model: JudgeCheckpoint, folder: Path, layers: Sequence[int] = (12,), threads: int = 0) -> None:
        self.model, self.folder, self.layers = model, folder, layers
        self._threads = threads or asked_threads() or os.cpu_count()

    def states(self, encodings: Sequence[Encoding]) -> list[Floats]:
        """Return the states of each encoding, as [layers, tokens, width].

        Each text runs alone on one thread. Batches would save a tenth of the time, but their rounding differs, and a
        score would then depend on the other texts.
        """
        if not encodings:
            return []
        session, inputs = self._session, list(map(self._inputs, encodings))
        with ThreadPoolExecutor(self._threads) as pool:
            return [np.concatenate(layers) for layers in pool.map(partial(session.run, None), inputs)]

    def logits(self, texts: Sequence[str] | Sequence[tuple[str, str]]) -> Floats:
        """Return the logits [texts, labels] of the checkpoint's own classifier, for texts or for pairs of them."""
        if not texts:
            return np.empty((0, 1), dtype=np.float32)
        pool, pool_bias, decide, bias = self._head
        firsts = [states[-1, 0] for states in self.states(self.encode(texts))]
        return np.stack([decide @ np.tanh(pool @ first + pool_bias) + bias for first in firsts])

    def encode(self, texts: Sequence[str] | Sequence[tuple[str, str]]) -> list[Encoding]:
        return [self._tokenizer.encode(*([text] if isinstance(text, str) else text)) for text in texts]

    @cached_property
    def config(self) -> dict[str, Any]:
        return dict(read_json(self._files / "config.json"))

    @cached_property
    def _tokenizer(self) -> Any:
        file = str(self._files / self.model.vocabulary)
        tokenizer = Tokenizer.from_file(file) if file.endswith(".json") else BertWordPieceTokenizer(file)
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        return tokenizer

    @cached_property
    def _checkpoint(self) -> Any:
        return safe_open(self._files / "model.safetensors", framework="numpy")

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        code = code_digest(Path(__file__).with_name("graph.py"))
        path = self.folder / f"{self.model}-{'-'.join(map(str, self.layers))}-{code}.onnx"
        if not path.exists():
            graph = encoder_graph(self.config, self._weight, self.layers)
            with whole_file(path) as draft:
                draft.write_bytes(graph.SerializeToString())
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    @cached_property
    def _head(self) -> list[Floats]:
        roberta = self.config["model_type"] == "roberta"
        names = ("classifier.dense", "classifier.out_proj") if roberta else ("bert.pooler.dense", "classifier")
        return [self._checkpoint.get_tensor(f"{name}.{part}") for name in names for part in ("weight", "bias")]

    @cached_property
    def _places_and_types(self) -> tuple[Floats, Floats]:
        places, types = (self._weight(f"embeddings.{kind}_embeddings.weight") for kind in ("position", "token_type"))
        return places[self.config["pad_token_id"] + 1 if self.config["model_type"] == "roberta" else 0 :], types

    def _inputs(self, encoding: Encoding) -> dict[str, NDArray[Any]]:
        table = self._checkpoint.get_slice(self._key("embeddings.word_embeddings.weight"))
        words = np.concatenate([table[index : index + 1] for index in encoding.ids])
        if self.config.get("relative_attention"):
            return {"embeddings": words[None], **relative_positions(self.config, len(words))}
        places, types = self._places_and_types
        return {"embeddings": (words + places[: len(words)] + types[encoding.type_ids])[None]}

    def _weight(self, name: str) -> Floats:
        return np.asarray(self._checkpoint.get_tensor(self._key(name)))

    def _key(self, name: str) -> str:
        return f"{self.config['model_type'].removesuffix('-v2')}.{name}"

    @cached_property
    def _files(self) -> Path:
        return locate(self.model)
