"""A trained model of Fan et al., which rewrites a sentence by editing its latent."""

from collections.abc import Iterator, Sequence
from functools import partial
from hashlib import sha256
from itertools import islice, product
from math import log
from pathlib import Path
from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt
from torch import Tensor, nn

from restyle.core.errors import RestyleError, style_index
from restyle.core.model_folder import open_model_folder
from restyle.core.params import Probability, Schema
from restyle.data.corpus import CorpusInfo, Example
from restyle.methods.latent.autoencoder import Autoencoder, Sentences
from restyle.methods.latent.editing import LatentClassifier, build_classifier, edit_latents
from restyle.methods.latent.losses import log_odds
from restyle.methods.latent.settings import Confidence, LatentSettings
from restyle.nn.devices import CPU
from restyle.nn.layers import load_weights, save_network

KIND = "latent"
Way = tuple[float, int]
"""A rate, and a limit on the steps."""
_BATCH = 1024


class Point(Schema):
    """A way of editing, and what it gave on dev."""

    rate: NonNegativeFloat
    steps: NonNegativeInt
    acc: float
    self_bleu: float
    confidence: Confidence | None = None
    """None stands for `editing.confidence`."""


class Tuning(Schema):
    curve: Annotated[list[Point], Field(min_length=1)]
    """The points run from no edit to the highest accuracy, and are evenly spaced in strength."""
    strength: Probability
    """This strength is the default."""

    def point(self, strength: float | None = None) -> Point:
        """Return the point nearest to `strength`."""
        strength = self.strength if strength is None else strength
        if not 0 <= strength <= 1:
            raise RestyleError(f"strength is {strength}, and must be from 0 to 1.")
        return self.curve[round(strength * (len(self.curve) - 1))]

    def strengths(self) -> list[float]:
        """Return the strength of each point."""
        return [index / max(1, len(self.curve) - 1) for index in range(len(self.curve))]


class LatentEditor:
    """An auto-encoder and its classifier, which rewrite at any rate and for any number of steps."""

    def __init__(self, settings: LatentSettings, autoencoder: Autoencoder, classifier: LatentClassifier) -> None:
        self.settings, self.autoencoder, self.classifier = settings, autoencoder, classifier
        self.corpus = autoencoder.corpus
        self.network = nn.ModuleDict({"autoencoder": autoencoder.network, "classifier": classifier}).eval()

    def with_confidence(self, confidence: float | None) -> "LatentEditor":
        """Return the same networks, stopping at that confidence."""
        editing = self.settings.editing.model_copy(update={"confidence": confidence} if confidence else {})
        return LatentEditor(self.settings.model_copy(update={"editing": editing}), self.autoencoder, self.classifier)

    @torch.inference_mode(False)  # Editing needs gradients, whatever the caller has switched off.
    @torch.no_grad()
    def rewrite(self, texts: Sequence[str], to: str, rate: float, limits: Sequence[int]) -> dict[int, list[str]]:
        """Rewrite each text for each limit on the steps. One path serves all the limits."""
        style = style_index(self.corpus.styles, to)
        outputs: dict[int, list[str]] = {limit: [] for limit in limits}
        for first in range(0, len(texts), _BATCH):
            sentences = [self.corpus.tokenizer.words(text) for text in texts[first : first + _BATCH]]
            for limit, latents in self.path(sentences, style, rate, limits):
                outputs[limit] += map(" ".join, self.autoencoder.decode(latents, sentences))
        return outputs

    def rewrite_at(self, examples: Sequence[Example], ways: Sequence[Way]) -> dict[Way, list[str]]:
        """Rewrite each example for each rate and limit."""
        outputs = {way: [""] * len(examples) for way in ways}
        for to, rate in product({example.to for example in examples}, {rate for rate, _ in ways}):
            rows = [row for row, example in enumerate(examples) if example.to == to]
            limits = [limit for its_rate, limit in ways if its_rate == rate]
            for limit, lines in self.rewrite([examples[row].source for row in rows], to, rate, limits).items():
                for row, line in zip(rows, lines, strict=True):
                    outputs[rate, limit][row] = line
        return outputs

    def path(
        self, sentences: Sentences, style: int, rate: float, limits: Sequence[int], *, stop: bool = True
    ) -> Iterator[tuple[int, Tensor]]:
        """Yield each limit, from the lowest, with the latents after at most that many steps toward `style`."""
        editing = self.settings.editing

        def arrived(latents: Tensor, rows: Tensor) -> Tensor:
            if not stop or editing.stop == "never":
                return torch.zeros_like(rows, dtype=torch.bool)
            sure = self._sure(latents, style)
            if editing.stop == "output" and sure.any():
                outputs = self.autoencoder.decode(latents[sure], [sentences[row] for row in rows[sure].tolist()])
                return sure.masked_scatter(sure, self._sure(self.autoencoder.encode(outputs), style))
            return sure

        losses = partial(self.classifier.editing_losses, style=style)
        path = edit_latents(self.autoencoder.encode(sentences), losses, arrived, editing, rate)
        return ((step, latents) for step, latents in enumerate(islice(path, max(limits) + 1)) if step in limits)

    def _sure(self, latents: Tensor, style: int) -> Tensor:
        confidence = self.settings.editing.confidence
        styles = torch.full((len(latents),), style, device=latents.device)
        return log_odds(self.classifier(latents), styles) >= log(confidence / (1 - confidence))


class _Description(Schema):
    corpus: CorpusInfo
    settings: LatentSettings
    tuning: Tuning


class LatentModel:
    """A model of any of the four variants, with the rates and steps that were chosen for it on dev."""

    def __init__(self, editor: LatentEditor, tuning: Tuning) -> None:
        self.editor, self.tuning = editor, tuning
        self.corpus, self.settings = editor.corpus, editor.settings

    def transfer(self, texts: Sequence[str], to: str, strength: float | None = None) -> list[str]:
        """Rewrite each sentence in the style `to`, as lower-case tokens. At `strength` 0 it is only reconstructed."""
        point = self.tuning.point(strength)
        return self.editor.with_confidence(point.confidence).rewrite(texts, to, point.rate, [point.steps])[point.steps]

    def rewrite_along_curve(self, examples: Sequence[Example]) -> list[list[str]]:
        """Return the rewrites at each point of the curve."""
        curve, outputs = self.tuning.curve, {}
        for confidence in {point.confidence for point in curve}:
            ways = [(point.rate, point.steps) for point in curve if point.confidence == confidence]
            outputs[confidence] = self.editor.with_confidence(confidence).rewrite_at(examples, ways)
        return [outputs[point.confidence][point.rate, point.steps] for point in curve]

    def save(self, path: Path) -> None:
        description = _Description(corpus=self.corpus, settings=self.settings, tuning=self.tuning)
        save_network(self.editor.network, path, KIND, description, self.editor.autoencoder.vocabulary)

    @classmethod
    def load(cls, path: Path, device: torch.device = CPU) -> "LatentModel":
        description, vocabulary = open_model_folder(path, KIND, _Description)
        corpus, settings = description.corpus, description.settings
        classifier = build_classifier(settings.classifier, settings.autoencoder.network.latent_size, len(corpus.styles))
        editor = LatentEditor(settings, Autoencoder(corpus, settings.autoencoder, vocabulary), classifier)
        load_weights(editor.network, path, device)
        return cls(editor, description.tuning)


class _Remembering(Autoencoder):
    """The same network, which reads each sentence once and decodes each latent once."""

    def __init__(self, autoencoder: Autoencoder) -> None:
        vars(self).update(vars(autoencoder))
        self._encoded: dict[tuple[str, ...], Tensor] = {}
        self._decoded: dict[tuple[bytes, tuple[str, ...]], list[str]] = {}

    def encode(self, sentences: Sentences) -> Tensor:
        keys = list(map(tuple, sentences))
        if new := [key for key in dict.fromkeys(keys) if key not in self._encoded]:
            self._encoded.update(zip(new, super().encode(new), strict=True))
        return torch.stack([self._encoded[key] for key in keys])

    def decode(self, latents: Tensor, sources: Sentences) -> list[list[str]]:
        digests = (sha256(row.tobytes()).digest() for row in latents.cpu().numpy())
        keys = list(zip(digests, map(tuple, sources), strict=True))
        if new := {key: row for row, key in enumerate(keys) if key not in self._decoded}:
            outputs = super().decode(latents[list(new.values())], [source for _, source in new])
            self._decoded.update(zip(new, outputs, strict=True))
        return [self._decoded[key] for key in keys]


def remembering(editor: LatentEditor) -> LatentEditor:
    """Return the same editor with a cache, which grows for as long as it is kept."""
    return LatentEditor(editor.settings, _Remembering(editor.autoencoder), editor.classifier)
