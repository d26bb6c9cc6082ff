"""Training Ma and Li's variants: how each combines the losses, and learns from a teacher's outputs (section 3.2)."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, permutations
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from restyle.core.storage import read_stored_lines
from restyle.core.vocabulary import MASK, PAD, Vocabulary
from restyle.data.corpus import Corpus, Pair, load_pairs, with_opposites
from restyle.methods.nar.decoding import decode_autoregressive, mask_predict, parallel_tokens, shifted_lengths
from restyle.methods.nar.losses import (
    Guide,
    contrastive_loss,
    mask_each,
    mask_some,
    reconstruction_loss,
    slot_likelihoods,
)
from restyle.methods.nar.method import DISTILLED
from restyle.methods.nar.model import NarModel
from restyle.methods.nar.network import Encoded, copy_source
from restyle.methods.nar.noise import add_noise, style_words
from restyle.methods.nar.settings import NarSettings
from restyle.methods.run import Run
from restyle.nn.batching import LengthBatches, pad
from restyle.nn.classifier import Classifier
from restyle.nn.devices import device_of, reseed
from restyle.nn.layers import lengths_of, within
from restyle.nn.loop import Curve, Session, train
from restyle.nn.selection import DevSelection
from restyle.text.tokens import Tokenizer

Distilled = dict[tuple[str, str], list[str]]
"""For each pair of styles (from, to), the teacher's rewrite of each training line of the first."""


def from_pairs(pairs: Sequence[Pair], tokenizer: Tokenizer) -> tuple[Distilled, Distilled]:
    """Return the sources and the targets, as tokens.

    Left to learn unpaired, a direction's cycle loss would teach its opposite other words than the pairs do.
    """
    sides: tuple[Distilled, Distilled] = {}, {}
    for pair in with_opposites(pairs):
        for side, text in zip(sides, pair, strict=False):
            side.setdefault((pair.style, pair.to), []).append(tokenizer.normalize(text))
    return sides


def load_distilled(path: Path, styles: list[str]) -> Distilled:
    return {(style, to): read_stored_lines(path / style / f"{to}.txt") for style, to in permutations(styles, 2)}


class BatchTask(NamedTuple):
    """What a step does with its batch."""

    style: int
    to: int | None = None
    """None while the model only reconstructs."""
    offset: int = 0
    """How much longer than its source a NAR transfer is."""
    contrast: bool = False


class NarTask:
    """A batch holds one style, and the styles take turns."""

    def __init__(
        self,
        model: NarModel,
        corpus: Corpus,
        guide: Classifier,
        selector: Classifier,
        seed: int,
        distilled: Distilled,
        sources: Distilled | None = None,
    ) -> None:
        self.model, self.network, self.settings = model, model.network, model.settings
        self.guide = Guide(guide, model.vocabulary)
        self.selection = DevSelection(selector, corpus.dev_examples, self.settings.selection)
        self.styles, self.distilled = corpus.info.styles, distilled
        self.changes = (self.settings.reconstruction_steps, self.settings.contrast_start * self.settings.contrastive)
        self.lines = [corpus.train[style] for style in self.styles]
        self.words = style_words(self.lines, model.vocabulary, self.settings.noise.focus, device_of(self.network))
        self.batches = [self._batches(lines, seed, style) for style, lines in enumerate(self.lines)]
        self.taught: dict[tuple[str, str], tuple[list[str], list[str], LengthBatches]] = {}
        for (style, to), targets in distilled.items():
            lines = sources[style, to] if sources else corpus.train[style]
            if pairs := [pair for pair in zip(lines, targets, strict=True) if all(pair)]:
                lines, targets = map(list, zip(*pairs, strict=True))
                self.taught[style, to] = lines, targets, self._batches(lines, seed, self.styles.index(style))

    def _batches(self, lines: list[str], seed: int, style: int) -> LengthBatches:
        return LengthBatches([len(line.split()) for line in lines], self.settings.train.batch_size, (seed, style))

    def losses(self, step: int) -> dict[str, Tensor]:
        return self.losses_of(*self.inputs(step))

    def inputs(self, step: int) -> tuple[BatchTask, Tensor, Tensor | None]:
        """Draw the task, the sentences and the teacher's outputs. A direction without pairs learns as if unpaired."""
        settings = self.settings
        turn, style = divmod(step, len(self.styles))
        to = (style + 1 + turn % (len(self.styles) - 1)) % len(self.styles)
        if step < settings.reconstruction_steps:
            return BatchTask(style), self._tokens(self.lines[style], self.batches[style][turn]), None
        radius = 0 if settings.autoregressive else settings.decoding.length_radius
        offset = int(torch.randint(-radius, radius + 1, ()))  # Drawn on the host.
        plan = BatchTask(style, to, offset, settings.contrastive and step >= settings.contrast_start)
        if not settings.distillation or not (taught := self.taught.get((self.styles[style], self.styles[to]))):
            return plan, self._tokens(self.lines[style], self.batches[style][turn]), None
        sources, targets, batches = taught
        return plan, self._tokens(sources, batches[turn]), self._tokens(targets, batches[turn])

    def losses_of(self, plan: BatchTask, tokens: Tensor, target: Tensor | None) -> dict[str, Tensor]:
        """Return L_self + L_cycle + α·L_style, or with distillation L_kd + α·L_style, and late + R (appendix C)."""
        network, settings, (style, to, offset, contrast) = self.network, self.settings, plan
        losses: dict[str, Tensor] = {}
        if target is None:
            noisy = network.encode(add_noise(tokens, settings.noise, self.words[style]))
            losses |= self._reconstruct("self", noisy, style, tokens)
        if to is None:
            return losses

        source = network.encode(tokens)
        style_loss, transferred = self._transfer(source, to, offset)
        losses["style"] = settings.style_weight * style_loss
        if target is not None:
            return losses | self._reconstruct("kd", source, to, target, contrast=contrast)
        return losses | self._reconstruct("cycle", network.encode(transferred), style, tokens, contrast=contrast)

    def evaluate(self) -> dict[str, float]:
        return self.selection.measure(self.model.transfer)

    def _reconstruct(
        self, name: str, source: Encoded, style: int, target: Tensor, *, contrast: bool = False
    ) -> dict[str, Tensor]:
        """Return -log p(target | source, style) under `name`, as CMLM (Eq. 7) for an iterative variant, and Eq. 6."""
        network = self.network
        if network.autoregressive:
            return {name: reconstruction_loss(network, source, style, target)}
        if self.settings.iterative:
            inputs = mask_some(target)
            predicted = inputs == MASK
        else:
            inputs, predicted = copy_source(source, lengths_of(target), target.shape[1]), target != PAD
        logits = network.logits(network.decode_slots(source, style, inputs), style)
        positive = slot_likelihoods(logits, target, predicted)
        losses = {name: -positive.mean.mean()}
        if contrast:
            losses["contrast"] = contrastive_loss(
                network, source, style, inputs, predicted, positive, self.settings.contrast
            )
        return losses

    def _transfer(self, source: Encoded, to: int, offset: int) -> tuple[Tensor, Tensor]:
        """Return the style loss of a greedy transfer, and its tokens."""
        network, settings, radius = self.network, self.settings, self.settings.decoding.length_radius
        if network.autoregressive:
            tokens = decode_autoregressive(network, source, to, extra_tokens=radius)
            logits = network.logits(network.read_target(source, to, tokens), to, settings.temperature)
            return self.guide.style_loss(logits.softmax(-1), tokens != PAD, to), tokens
        lengths, longest = shifted_lengths(source, offset), max(2, source.tokens.shape[1] + offset)
        if settings.iterative:
            tokens, _ = mask_predict(network, source, to, lengths, longest, settings.decoding.iterations)
            observed = mask_each(tokens, settings.remask)
            logits = network.logits(network.decode_slots(source, to, observed), to, settings.temperature)
            return self.guide.style_loss(logits.softmax(-1), tokens != PAD, to, observed), tokens
        logits = network.logits(network.decode_parallel(source, to, lengths, longest), to, settings.temperature)
        style_loss = self.guide.style_loss(logits.softmax(-1), within(lengths, longest), to)
        return style_loss, parallel_tokens(logits, source, lengths)

    def _tokens(self, lines: list[str], batch: list[int]) -> Tensor:
        return pad([self.model.vocabulary.encode(lines[row].split()) for row in batch], device_of(self.network))


def train_nar(
    corpus: Corpus,
    settings: NarSettings,
    *,
    guide: Classifier,
    selector: Classifier,
    seed: int,
    session: Session,
    distilled: Distilled | None = None,
    sources: Distilled | None = None,
) -> tuple[NarModel, Curve]:
    """Train a model. `guide` must be on the session's device. `distilled` rewrites `sources` or the training text."""
    if settings.distillation and not distilled:
        raise ValueError("A variant with distillation needs the teacher's outputs.")
    reseed(session.device, seed)
    model = NarModel(corpus.info, settings, Vocabulary.build(chain(*corpus.words()), settings.vocabulary))
    model.network.to(session.device)
    task = NarTask(model, corpus, guide, selector, seed, distilled or {}, sources)
    # Weights from before contrastive learning would be another variant's. The others get no wider a choice.
    choose_after = 0 if settings.autoregressive else min(settings.contrast_start, settings.train.steps - 1)
    return model, train(task, settings.train, seed, session, choose_after=choose_after)


_EPOCHS = 30


def train_variant(run: Run) -> None:
    settings, corpus, sources, distilled = run.settings(NarSettings), run.tokens, None, None
    taught = run.pairs(DISTILLED)
    if settings.distillation and taught.is_file():
        sources, distilled = from_pairs(load_pairs(taught), corpus.info.tokenizer)
    elif settings.distillation:
        distilled = load_distilled(taught, corpus.info.styles)

    def inputs(common: NarSettings) -> list[Path]:
        return [*(run.folder / name for name in ("text", "guide", "selector")), *[taught] * common.distillation]

    session = run.session(run.name, settings.train, _EPOCHS)
    arithmetic = [run.device.type, torch.__version__, torch.are_deterministic_algorithms_enabled(), session.cuda_graphs]
    shared = {
        step: path
        for step, common in settings.forks().items()
        if (path := run.shared_checkpoint([step, run.seed, common.model_dump(), arithmetic], inputs(common)))
    }
    classifiers = {role: run.classifier(role) for role in ("guide", "selector")}
    session = replace(session, shared=shared)
    model, curve = train_nar(
        corpus, settings, **classifiers, seed=run.seed, session=session, distilled=distilled, sources=sources
    )
    model.save(run.model)
    run.save_curve(run.name, curve)
