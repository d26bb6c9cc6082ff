"""The pretrained judges of `acc_outside`, `similarity` and `fluent`. Each is loaded only if the cache falls short."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from restyle.core.errors import RestyleError
from restyle.core.storage import read_json
from restyle.metrics.cache import cached_answers, code_digest
from restyle.metrics.settings import OutsideClassifier
from restyle.nn.batching import map_by_length
from restyle.nn.hub import locate
from restyle.nn.settings import PretrainedModel

_PREFIXES = 256
"""One pass reads about this many, since attention costs their square."""
Tokens = tuple[int, ...]


def shared_losses(network: Any, rows: Sequence[Tokens]) -> list[float]:
    """Return each row's mean loss on the tokens after its first."""
    losses: dict[Tokens, float] = {}
    for places, group in _groups(sorted(set(rows))):
        losses.update(zip(group, _losses(network, places, group), strict=True))
    return [losses[row] for row in rows]


def _groups(rows: list[Tokens]) -> Iterator[tuple[dict[Tokens, int], list[Tokens]]]:
    """Yield runs of rows, each with the place of every prefix that they have."""
    places, group = dict[Tokens, int](), list[Tokens]()
    for row in rows:
        group.append(row)
        for end in range(1, len(row)):
            places.setdefault(row[:end], len(places))
        if len(places) >= _PREFIXES:
            yield places, group
            places, group = {}, []
    if group:
        yield places, group


@torch.inference_mode()
def _losses(network: Any, places: dict[Tokens, int], rows: list[Tokens]) -> list[float]:
    """Compute the losses with the prefixes' last tokens as one sequence, where each sees only its own prefix."""
    paths = [[places[row[:end]] for end in range(1, len(row))] for row in rows]
    mask = torch.full((len(places), len(places)), -torch.inf).fill_diagonal_(0)
    for prefix, place in places.items():
        if len(prefix) > 1:
            mask[place, :place] = mask[places[prefix[:-1]], :place]
    tokens, positions = (
        torch.tensor([[(prefix[-1], len(prefix) - 1) for prefix in places]]).to(network.device).unbind(2)
    )
    mask = mask[None, None].to(network.device, network.dtype)
    logits = network(tokens, position_ids=positions, attention_mask=mask, use_cache=False).logits[0]
    likelihoods = functional.log_softmax(logits, -1)
    return [-likelihoods[path, list(row[1:])].mean().item() for path, row in zip(paths, rows, strict=True)]


FLUENCY_MARGIN = 0.75
"""Nats a token by which an output may be less likely than its source, and still count as fluent."""
_MAX_TOKENS = 512
_NO_LABEL = -1
_CODE = code_digest(Path(__file__))

Floats = NDArray[np.float32]


class _Judge:
    def __init__(self, model: PretrainedModel, device: torch.device) -> None:
        self.model, self.device = model, device
        self.name = f"{model.model}@{model.revision}"

    def _rows(
        self, texts: Sequence[str], ask: Callable[[list[str]], Floats], order: Callable[[str], Any] = len
    ) -> Floats:
        """Return a row for each text. Those that the cache lacks are batched in that `order`."""
        answers = cached_answers(
            sorted(sorted(texts), key=order), lambda _: [self.name, self.device.type, _CODE], ask, 256
        )
        return np.array([answers[text] for text in texts], np.float32)

    def _load(self, auto_class: str) -> tuple[Any, Any]:
        import transformers  # Takes seconds, which a full cache saves.

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = locate(self.model)
        network = getattr(transformers, auto_class).from_pretrained(folder, use_safetensors=True)
        return transformers.AutoTokenizer.from_pretrained(folder), network.to(self.device).eval()

    def _unpadded(self, rows: list[list[int]], run: Callable[[Tensor], Tensor]) -> Floats:
        """Run batches of exactly one length, so that no answer depends on padding."""
        results: dict[int, Any] = {}
        for length in sorted(set(map(len, rows))):
            group = {number: row for number, row in enumerate(rows) if len(row) == length}
            answers = map_by_length(list(group.values()), lambda tokens: run(tokens).tolist(), self.device, 512)
            results.update(zip(group, answers, strict=True))
        return np.array([results[number] for number in range(len(rows))], dtype=np.float32)


class OutsideJudge(_Judge):
    """A style classifier that never saw the corpus."""

    def __init__(self, model: OutsideClassifier, device: torch.device) -> None:
        super().__init__(model, device)
        known = {label: int(index) for index, label in read_json(locate(model) / "config.json")["id2label"].items()}
        if not set(model.labels.values()) <= {*known, None}:
            raise RestyleError(
                f"{model.model} has the labels {', '.join(known)}. Use those in the corpus's outside.labels."
            )
        self._classes = {style: _NO_LABEL if label is None else known[label] for style, label in model.labels.items()}

    def hits(self, texts: Sequence[str], styles: Sequence[str]) -> NDArray[np.bool_]:
        """Return whether each text is put in its wanted style. An empty text has no style."""
        if missing := set(styles) - set(self._classes):
            raise RestyleError(f"The corpus's outside.labels has no label for the style '{min(missing)}'. Add one.")
        wanted = np.array([self._classes[style] for style in styles])
        return np.asarray((self._classify(texts) == wanted) & _filled(texts))

    def _classify(self, texts: Sequence[str]) -> NDArray[np.intp]:
        logits = self._rows(texts, self._logits)
        if _NO_LABEL not in self._classes.values():
            return np.asarray(logits.argmax(1))
        # Each label is then a yes or no of its own, whose logit is 0 at even odds.
        classes = np.unique(list(self._classes.values()))
        return np.asarray(classes[np.where(classes == _NO_LABEL, 0, logits[:, classes]).argmax(1)])

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        return self._load("AutoModelForSequenceClassification")

    def _logits(self, texts: list[str]) -> Floats:
        tokenizer, network = self._parts
        rows = tokenizer(texts, truncation=True, max_length=_MAX_TOKENS)["input_ids"]
        return self._unpadded(rows, lambda tokens: network(tokens).logits)


class SimilarityJudge(_Judge):
    """A sentence encoder judges how alike an output and its source are."""

    def similarities(self, outputs: Sequence[str], sources: Sequence[str]) -> Floats:
        """Return the cosine of each pair, floored at 0. An empty output has 0."""
        left, right = np.split(self._rows([*outputs, *sources], self._embed), 2)
        return np.asarray((left * right).sum(1).clip(0, 1) * _filled(outputs))

    @cached_property
    def _encoder(self) -> Any:
        from sentence_transformers import SentenceTransformer  # Takes seconds, which a full cache saves.

        return SentenceTransformer(str(locate(self.model)), device=str(self.device))

    def _embed(self, texts: list[str]) -> Floats:
        return np.asarray(self._encoder.encode(texts, normalize_embeddings=True, show_progress_bar=False))


class FluencyJudge(_Judge):
    """A causal language model judges whether an output reads as well as its source."""

    def fluent(self, outputs: Sequence[str], sources: Sequence[str]) -> NDArray[np.bool_]:
        """Return whether each output's mean token loss is within the margin of its source's. An empty one is not."""
        output_losses, source_losses = np.split(self.losses([*outputs, *sources]), 2)
        return np.asarray((output_losses <= source_losses + FLUENCY_MARGIN) & _filled(outputs))

    def losses(self, texts: Sequence[str]) -> Floats:
        """Return each text's mean token loss."""
        return self._rows(texts, self._losses, order=str)[:, 0]

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        return self._load("AutoModelForCausalLM")

    def _losses(self, texts: list[str]) -> Floats:
        tokenizer, network = self._parts
        start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        encoded = tokenizer(texts, add_special_tokens=False, truncation=True, max_length=_MAX_TOKENS)["input_ids"]

        def mean_losses(tokens: Tensor) -> Tensor:
            logits = network(tokens[:, :-1], use_cache=False).logits
            losses = functional.cross_entropy(logits.flatten(0, 1), tokens[:, 1:].flatten(), reduction="none")
            return losses.view(len(tokens), -1).mean(1, keepdim=True)

        rows = [[start, *(row or [start])] for row in encoded]  # The start token lets the first word be scored too.
        if network.config.model_type == "gpt2":  # Some other kinds take a token's position from its place in the row.
            return np.array(shared_losses(network, list(map(tuple, rows))), np.float32)[:, None]
        return self._unpadded(rows, mean_losses)


def _filled(texts: Sequence[str]) -> NDArray[np.bool_]:
    return np.array([bool(text) for text in texts])
