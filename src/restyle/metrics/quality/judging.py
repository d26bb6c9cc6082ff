"""Asking the judges about each rewrite. Answers are cached, and a network is fetched only if a rewrite needs it."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from sacrebleu.metrics import CHRF

from restyle.metrics.cache import cached_answers, code_digest
from restyle.metrics.quality.models import READER, TOXICITY
from restyle.metrics.quality.network import OnnxEncoder
from restyle.metrics.quality.numbers import swaps_a_number
from restyle.metrics.quality.reading import Answers, spelt
from restyle.metrics.quality.styles import EARLY_LAYERS, NEUTRAL, REGISTERS, LearntStyle, learnt_log_odds
from restyle.metrics.quality.tuned import WEIGHTS, TunedJudge
from restyle.metrics.quality.weighing import JudgeFeatures, chance

T = TypeVar("T", str, tuple[str, str])
_BATCH = 64
_CODE = [Path(__file__).with_name(f"{name}.py") for name in ("graph", "network", "reading", "tuned")]
_CHRF = CHRF(beta=1, lowercase=True)


class Rewrite(NamedTuple):
    source: str
    output: str
    to: str | None


class JudgeModels:
    """The judges. `learnt` has a user's styles, and may grow."""

    def __init__(self, learnt: Mapping[str, LearntStyle], threads: int = 0) -> None:
        self.learnt, self.reader = learnt, OnnxEncoder(READER, EARLY_LAYERS, threads)
        self._tuned, self._toxicity = TunedJudge(threads), OnnxEncoder(TOXICITY, 12, threads)

    def examine(self, rewrites: Sequence[Rewrite]) -> list[JudgeFeatures]:
        pairs = [spelt(*rewrite) for rewrite in rewrites]
        answers = _asked([str(READER), code_digest(WEIGHTS)], self._tuned.answer, pairs)
        targets = (rewrite.to for rewrite in rewrites)
        civil = (pair[1] for pair, to in zip(pairs, targets, strict=True) if to == NEUTRAL and to not in self.learnt)
        toxic, measured = _asked(str(TOXICITY), self._toxicity.logits, civil), self._measure(rewrites)

        def features(rewrite: Rewrite, pair: tuple[str, str]) -> JudgeFeatures:
            (source, output, to), own = rewrite, Answers(*answers[pair].tolist())
            built_in = to not in self.learnt
            if built_in:
                style = getattr(own, to) if to else 0
            else:
                style = learnt_log_odds(measured[to][source][0], measured[to][output][0])
            return JudgeFeatures(
                style,
                own.meaning if built_in and to in (*REGISTERS, NEUTRAL) else own.facts,
                own.fluency,
                _CHRF.sentence_score(pair[1], [pair[0]]).score / 100,
                chance(toxic[pair[1]][0]) if built_in and to == NEUTRAL else 0,
                has_words=any(map(str.isalnum, pair[1])) or pair[0] == pair[1] != "",
                copied=pair[0] == pair[1],
                swaps_a_number=swaps_a_number(source, output),
            )

        return list(map(features, rewrites, pairs))

    def style_judge(self, to: str) -> str:
        if to in self.learnt:
            return f"{READER}|examples:{hashlib.sha256(self.learnt[to].head.tobytes()).hexdigest()[:8]}"
        return f"{READER}+{TOXICITY}" if to == NEUTRAL else str(READER)

    def _measure(self, rewrites: Sequence[Rewrite]) -> dict[str | None, dict[str, Any]]:
        """Measure both texts of each rewrite whose target is a user's style."""
        return {
            style: _asked(
                self.style_judge(style),
                partial(learnt.measure, self.reader),
                (text for source, output, to in rewrites if to == style for text in (source, output)),
            )
            for style, learnt in self.learnt.items()
        }


def _asked(judge: object, ask: Callable[[list[T]], Iterable[Any]], questions: Iterable[T]) -> dict[T, Any]:
    key = [judge, code_digest(*_CODE)]
    return cached_answers(list(questions), lambda _: key, ask, _BATCH)
