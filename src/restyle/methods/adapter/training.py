"""Teaching an adapter to answer the prompts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from restyle.methods.adapter.network import AdaptedNetwork, has_fast_integers
from restyle.methods.adapter.prompts import Grade, Need, Tokens, check_prompt, rewrite_prompt
from restyle.nn import loop
from restyle.nn.batching import LengthBatches, pad
from restyle.nn.devices import device_of
from restyle.nn.settings import TrainSettings
from restyle.text.guard.check import changed_fact

_PAD = 0
"""T5's decoder also starts from this token."""
_VERDICT_WEIGHT = 3.0
"""An answer's first word counts for this many, or the many words of the rewrites would drown it."""
_TYPICAL = 24
_TOKENS_AT_ONCE = 800
"""Training flan-t5-large keeps about 3 MB for each token until its gradient is known."""


class Lesson(NamedTuple):
    prompt: list[int]
    answer: list[int]
    kind: str

    @classmethod
    def label(cls, tokens: Tokens, text: str, to: str, need: Need) -> "Lesson":
        return cls(tokens.ids(rewrite_prompt(text, to)), tokens.ids(need, ended=False), "label")

    @classmethod
    def rewrite(cls, tokens: Tokens, text: str, to: str, rewrite: str) -> "Lesson":
        return cls(tokens.ids(rewrite_prompt(text, to)), tokens.ids(f"{Need.CHANGE} {rewrite}"), "rewrite")

    @classmethod
    def pair(cls, tokens: Tokens, text: str, to: str, rewrite: str, *, opinion: bool) -> "Lesson":
        """Teach a rewrite. One that the guard of facts would refuse teaches only that a change was needed."""
        if text == rewrite or changed_fact(text, rewrite, to, opinion=opinion):
            return cls.label(tokens, text, to, Need.CHANGE)
        return cls.rewrite(tokens, text, to, rewrite)

    @classmethod
    def check(cls, tokens: Tokens, text: str, to: str, rewrite: str, grade: Grade) -> "Lesson":
        return cls(tokens.ids(check_prompt(text, rewrite, to)), tokens.ids(grade, ended=False), "check")


class AdapterTask:
    def __init__(
        self, adapted: AdaptedNetwork, lessons: Sequence[Lesson], dev: Sequence[Lesson], batch_size: int, seed: int
    ) -> None:
        self.network, self._t5, self._lessons, self._dev = adapted.adapters, adapted.t5, lessons, dev
        self._batch_size = batch_size
        self._batches = LengthBatches([len(lesson.prompt) for lesson in lessons], batch_size, seed)

    def losses(self, step: int) -> dict[str, Tensor]:
        """A long batch goes through in parts. All but the last add their gradients here, which frees their memory."""
        lessons, means = [self._lessons[row] for row in self._batches[step]], dict[str, Tensor]()
        longest = max(len(lesson.prompt) + len(lesson.answer) for lesson in lessons)
        parts = min(len(lessons), math.ceil(longest * len(lessons) / _TOKENS_AT_ONCE))
        for part in range(parts):
            own = {name: total / self._batch_size for name, total in self._sums(lessons[part::parts]).items()}
            if part < parts - 1 and torch.is_grad_enabled():
                torch.stack(list(own.values())).sum().backward()
                own = {name: mean.detach() for name, mean in own.items()}
            means |= {name: means.get(name, 0) + mean for name, mean in own.items()}
        return means

    def evaluate(self) -> dict[str, float]:
        ranked, means = sorted(self._dev, key=lambda lesson: len(lesson.prompt)), dict[str, float]()
        for first in range(0, len(ranked), self._batch_size):
            for name, total in self._sums(ranked[first : first + self._batch_size]).items():
                means[name] = means.get(name, 0) + total.item() / len(ranked)
        return {"score": -sum(means.values()), **means}

    def _sums(self, lessons: Sequence[Lesson]) -> dict[str, Tensor]:
        """Sum each kind's cross-entropy. Short answers are decoded apart, so that they are not padded to a rewrite."""
        device, sums = device_of(self.network), dict[str, Tensor]()
        prompts = pad([lesson.prompt for lesson in lessons], device, _PAD)
        memory = self._t5.encoder(input_ids=prompts, attention_mask=prompts != _PAD).last_hidden_state
        for is_long in (False, True):
            if not (rows := [row for row, lesson in enumerate(lessons) if (lesson.kind == "rewrite") == is_long]):
                continue
            answers = pad([[_PAD, *lessons[row].answer] for row in rows], device, _PAD)
            logits = self._t5(
                encoder_outputs=(memory[rows],),
                attention_mask=prompts[rows] != _PAD,
                decoder_input_ids=answers[:, :-1],
                use_cache=False,
            ).logits
            wanted = answers[:, 1:]
            each = functional.cross_entropy(
                logits.flatten(0, 1), wanted.flatten(), ignore_index=_PAD, reduction="none"
            ).view_as(wanted)
            for row, loss in zip(rows, _VERDICT_WEIGHT * each[:, 0] + each[:, 1:].sum(1), strict=True):
                sums[lessons[row].kind] = sums.get(lessons[row].kind, 0) + loss
        return sums


def smooth(network: AdaptedNetwork, lessons: Sequence[Lesson]) -> None:
    """Smooth the network's features as the first few of the lessons show them."""
    typical = lessons[:_TYPICAL]
    network.smooth(AdapterTask(network, typical, typical, _TYPICAL // 2, 0).evaluate)


def teach(
    network: AdaptedNetwork,
    lessons: Sequence[Lesson],
    dev: Sequence[Lesson],
    settings: TrainSettings,
    seed: int,
    session: loop.Session,
) -> loop.Curve:
    if has_fast_integers(session.device):
        network.round_to_8_bits()
    return loop.train(AdapterTask(network, lessons, dev, settings.batch_size, seed), settings, seed, session)
