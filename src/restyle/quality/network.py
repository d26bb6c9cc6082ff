"""Running a pretrained encoder through ONNX Runtime. It is fetched and converted when it is first needed."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import BertWordPieceTokenizer, Encoding, Tokenizer

from restyle.core.errors import RestyleError
from restyle.quality.graph import encoder_graph, relative_positions
from restyle.quality.models import Model
from restyle.store.atomic import read_json, whole_file

Floats = NDArray[np.float32]
MAX_TOKENS = 512
_BATCH_TOKENS = 256
_GRAPH_VERSION = 1


class Network:
    """`layers` are those whose states are wanted, counted from 1. The converted graph is kept in `folder`."""

    def __init__(self, model: Model, folder: Path, layers: Sequence[int] = (12,)) -> None:
        self.model, self.folder, self.layers = model, folder, layers

    def states(self, encodings: Sequence[Encoding]) -> Iterator[tuple[int, Floats]]:
        """Each encoding's number and its states [layers, tokens, width], shortest first."""
        order = sorted(range(len(encodings)), key=lambda number: len(encodings[number]))
        for length, group in groupby(order, key=lambda number: len(encodings[number])):
            numbers, size = list(group), max(1, _BATCH_TOKENS // length)
            positions = relative_positions(self.config, length) if self.config.get("relative_attention") else {}
            for start in range(0, len(numbers), size):
                batch = numbers[start : start + size]
                embeddings = np.stack([self._embed(encodings[number]) for number in batch])
                layers = self._session.run(None, {"embeddings": embeddings, **positions})
                yield from zip(batch, np.stack(layers, axis=1), strict=True)

    def logits(self, texts: Sequence[str] | Sequence[tuple[str, str]]) -> Floats:
        """The checkpoint's own classifier, on texts or on pairs of them: [texts, labels]."""
        if not texts:
            return np.empty((0, 1), dtype=np.float32)
        firsts = np.empty((len(texts), self.config["hidden_size"]), dtype=np.float32)
        for number, states in self.states(self.encode(texts)):
            firsts[number] = states[-1, 0]
        pool, pool_bias, decide, bias = self._head
        return np.asarray(np.tanh(firsts @ pool.T + pool_bias) @ decide.T + bias)

    def encode(self, texts: Sequence[str] | Sequence[tuple[str, str]]) -> list[Encoding]:
        return [self._tokenizer.encode(*([text] if isinstance(text, str) else text)) for text in texts]

    @cached_property
    def config(self) -> dict[str, Any]:
        return dict(read_json(self._file("config.json")))

    @cached_property
    def _tokenizer(self) -> Any:
        file = str(self._file(self.model.vocabulary))
        tokenizer = Tokenizer.from_file(file) if file.endswith(".json") else BertWordPieceTokenizer(file)
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_TOKENS)
        return tokenizer

    @cached_property
    def _checkpoint(self) -> Any:
        return safe_open(self._file("model.safetensors"), framework="numpy")

    @cached_property
    def _session(self) -> onnxruntime.InferenceSession:
        path = self.folder / f"{self.model}-{'-'.join(map(str, self.layers))}-v{_GRAPH_VERSION}.onnx"
        if not path.exists():
            graph = encoder_graph(self.config, self._weight, self.layers)
            with whole_file(path) as draft:
                draft.write_bytes(graph.SerializeToString())
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # The judges take turns.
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

    def _embed(self, encoding: Encoding) -> Floats:
        table = self._checkpoint.get_slice(self._key("embeddings.word_embeddings.weight"))
        words = np.concatenate([table[index : index + 1] for index in encoding.ids])
        if self.config.get("relative_attention"):
            return words
        places, types = self._places_and_types
        return np.asarray(words + places[: len(words)] + types[encoding.type_ids])

    def _weight(self, name: str) -> Floats:
        return np.asarray(self._checkpoint.get_tensor(self._key(name)))

    def _key(self, name: str) -> str:
        return f"{self.config['model_type'].removesuffix('-v2')}.{name}"

    def _file(self, name: str) -> Path:
        return _download(self.model, name)


def fetch(model: Model) -> None:
    """Download now what scoring would download later."""
    for name in ("config.json", model.vocabulary, "model.safetensors"):
        _download(model, name)


def _download(model: Model, name: str) -> Path:
    try:
        return Path(hf_hub_download(model.name, name, revision=model.revision))
    except OSError as error:
        raise RestyleError(
            f"Cannot fetch the judge {model.name} from huggingface.co ({type(error).__name__}). "
            "Check the network. It is needed only the first time."
        ) from None
