"""How each of Ma and Li's variants combines the losses."""

from itertools import chain

import torch
from torch import Tensor

from restyle.methods.nar.decoding import decode_autoregressive, parallel_tokens, shifted_lengths
from restyle.methods.nar.distillation import Distilled
from restyle.methods.nar.losses import Guide, add_noise, foreign_words, reconstruction_loss
from restyle.methods.nar.model import NarModel
from restyle.methods.nar.network import Encoded
from restyle.methods.nar.settings import NarSettings
from restyle.nn.batching import LengthBatches, pad
from restyle.nn.classifier import Classifier
from restyle.nn.devices import device_of, reseed
from restyle.nn.layers import within
from restyle.nn.loop import Curve, Session, train
from restyle.nn.selection import DevSelection
from restyle.store.corpus import Corpus
from restyle.text.vocabulary import PAD, Vocabulary


class NarTask:
    """A batch holds one style, and the styles take turns."""

    def __init__(
        self, model: NarModel, corpus: Corpus, guide: Classifier, selector: Classifier, seed: int, distilled: Distilled
    ) -> None:
        self.model, self.network, self.settings = model, model.network, model.settings
        self.guide = Guide(guide, model.vocabulary)
        self.selection = DevSelection(selector, corpus.dev_examples, self.settings.selection)
        self.styles, self.distilled = corpus.info.styles, distilled
        self.lines = [corpus.train[style] for style in self.styles]
        self.foreign = foreign_words(self.lines, model.vocabulary).to(device_of(self.network))
        self.batches = [
            LengthBatches([len(line.split()) for line in lines], self.settings.train.batch_size, (seed, style))
            for style, lines in enumerate(self.lines)
        ]

    def losses(self, step: int) -> dict[str, Tensor]:
        """L_self + L_cycle + α·L_style, or with distillation L_kd + α·L_style (appendix C.3)."""
        network, settings = self.network, self.settings
        turn, style = divmod(step, len(self.styles))
        to = (style + 1 + turn % (len(self.styles) - 1)) % len(self.styles)
        batch = self.batches[style][turn]
        tokens = self._tokens(self.lines[style], batch)

        losses = {}
        reconstruction_only = step < settings.reconstruction_steps
        if reconstruction_only or not settings.distillation:
            noisy = network.encode(add_noise(tokens, settings.noise, self.foreign[style]))
            losses["self"] = reconstruction_loss(network, noisy, style, tokens)
        if reconstruction_only:
            return losses

        source = network.encode(tokens)
        logits, real, transferred = self._transfer(source, to)
        losses["style"] = settings.style_weight * self.guide.style_loss(logits.softmax(-1), real, to)
        if settings.distillation:
            target = self._tokens(self.distilled[self.styles[style], self.styles[to]], batch)
            losses["kd"] = reconstruction_loss(network, source, to, target)
        else:
            losses["cycle"] = reconstruction_loss(network, network.encode(transferred), style, tokens)
        return losses

    def evaluate(self) -> dict[str, float]:
        return self.selection.measure(self.model.transfer)

    def _transfer(self, source: Encoded, to: int) -> tuple[Tensor, Tensor, Tensor]:
        """The tempered logits of a greedy transfer, where they are not padding, and its tokens."""
        network, radius = self.network, self.settings.decoding.length_radius
        if network.autoregressive:
            tokens = decode_autoregressive(network, source, to, extra_tokens=radius)
            states = network.read_target(source, to, tokens)
            return network.logits(states, to, self.settings.temperature), tokens != PAD, tokens
        offset = int(torch.randint(-radius, radius + 1, ()))  # Drawn on the host.
        lengths, longest = shifted_lengths(source, offset), max(2, source.tokens.shape[1] + offset)
        logits = network.logits(network.decode_parallel(source, to, lengths, longest), to, self.settings.temperature)
        return logits, within(lengths, longest), parallel_tokens(logits, source, lengths)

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
) -> tuple[NarModel, Curve]:
    """Train one variant. `guide` must be on the session's device, and a variant with distillation needs `distilled`."""
    if settings.distillation and not distilled:
        raise ValueError("A variant with distillation needs the teacher's outputs.")
    reseed(session.device, seed)
    model = NarModel(corpus.info, settings, Vocabulary.build(chain(*corpus.words()), settings.vocabulary))
    model.network.to(session.device)
    return model, train(NarTask(model, corpus, guide, selector, seed, distilled or {}), settings.train, seed, session)
