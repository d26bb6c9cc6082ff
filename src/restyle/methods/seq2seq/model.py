"""A trained model: a generator proposes rewrites, and a critic chooses among them."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from restyle.core.errors import style_index
from restyle.core.model_folder import read_description
from restyle.core.params import Schema
from restyle.data.corpus import CorpusInfo
from restyle.methods.rewriter import LOW_CONFIDENCE, Outcome
from restyle.methods.seq2seq.engines import Critic, Generator
from restyle.methods.seq2seq.settings import DecodingSettings
from restyle.text.alignment import align, changes_between, clauses, keeps_facts, readable

KIND = "seq2seq"
_IN_STYLE = 0.9
"""A sentence that the critic is this sure of is left as it is."""
_LEFT_STANDING, _LEAST_FACTOR = 0.1, 0.3
"""A clause with a lower probability of the style lowers the confidence, by a factor no smaller than this."""


class Description(Schema):
    corpus: CorpusInfo
    lowercase: bool
    decoding: DecodingSettings


class Choice(NamedTuple):
    text: str | None
    """None where no candidate was better than the source."""
    confidence: float
    in_style: bool = False


def _searches(decoding: DecodingSettings) -> Iterator[tuple[int, float, bool]]:
    """Yield each search's beam, the confidence that spares a sentence it, and whether it starts from the rewrite."""
    if decoding.enough < 1 < decoding.beam:
        yield 1, decoding.enough, False
    yield decoding.beam, decoding.enough, False
    if decoding.widest > decoding.beam:
        yield decoding.widest, min(0.5, decoding.enough), False
    yield from [(decoding.beam, decoding.enough, True)] * (decoding.rounds - 1)


class Seq2SeqModel:
    def __init__(self, description: Description, generator: Generator, critic: Critic) -> None:
        self.description, self.generator, self.critic = description, generator, critic

    @classmethod
    def load(cls, path: Path, device: str = "cpu") -> "Seq2SeqModel":
        return cls(
            read_description(path, KIND, Description),
            Generator(path / "generator", device),
            Critic(path / "critic", device),
        )

    def choose(self, texts: Sequence[str], to: str) -> list[Choice]:
        """Choose a rewrite for each text, which must be in the form that the networks read.

        Confidence is the critic's probability of the style, less for a clause that still has another style, and
        less for reading worse than the source.
        """
        style, decoding = style_index(self.description.corpus.styles, to), self.description.decoding
        sources = self.critic.judge(texts)
        choices = [Choice(None, before, before >= _IN_STYLE) for before in sources.styles[:, style].tolist()]
        best, likelihoods = dict[int, float](), dict[int, float]()
        for beam, enough, again in _searches(decoding):
            rows = [
                row
                for row, (text, confidence, in_style) in enumerate(choices)
                if not in_style and (confidence < enough if text else not again)
            ]
            starts = [str(choices[row].text) if again else texts[row] for row in rows]
            offers = [
                (row, text, score + likelihoods[row] if again else score)
                for row, found in zip(rows, self._candidates(starts, to, beam), strict=True)
                for text, score in found.items()
                if text not in (texts[row], choices[row].text) and keeps_facts(texts[row], text)
            ]
            judged = self._judge([text for _, text, _ in offers], style)
            for (row, text, score), (after, throughout, natural) in zip(offers, judged, strict=True):
                confidence = float(after * throughout * min(1, natural / sources.natural[row]))
                merit = math.log(confidence + 1e-9) + decoding.likelihood * score
                if after > sources.styles[row, style] and merit > best.get(row, -math.inf):
                    best[row], likelihoods[row], choices[row] = merit, score, Choice(text, confidence)
        return choices

    def _candidates(self, texts: list[str], to: str, beam: int) -> list[dict[str, float]]:
        """Generate rewrites. A capital can sway the critic, but is no change of style for a lower-case model."""
        found = self.generator.candidates(texts, to, beam)
        if not self.description.lowercase:
            return found
        return [{text.lower(): score for text, score in reversed(own.items())} for own in found]

    def _judge(self, texts: list[str], style: int) -> Iterator[tuple[float, float, float]]:
        """Yield each text's probability of the style, the factor for its worst clause, and its naturalness."""
        verdicts, parts = (
            self.critic.judge(texts),
            list(dict.fromkeys(part for text in texts for part in clauses(text))),
        )
        turned = dict(zip(parts, self.critic.judge(parts).styles[:, style] / _LEFT_STANDING, strict=True))
        factors = (max(_LEAST_FACTOR, min([1, *map(turned.__getitem__, clauses(text))])) for text in texts)
        return zip(verdicts.styles[:, style], factors, verdicts.natural, strict=True)

    def rewrite(self, sentences: list[str], to: str, strength: float | None) -> list[Outcome]:
        tokenizer, lowercase = self.description.corpus.tokenizer, self.description.lowercase
        strength = self.description.decoding.strength if strength is None else strength
        outcomes = []
        for text, choice in zip(
            sentences, self.choose([readable(text, tokenizer, lowercase) for text in sentences], to), strict=True
        ):
            if choice.text is None:
                outcomes.append(Outcome([], choice.in_style, round(choice.confidence, 4)))
            else:
                changes = (
                    align(text, tokenizer.normalize(choice.text), tokenizer)
                    if lowercase
                    else changes_between(text, choice.text, dictionary=tokenizer.dictionary)
                )
                if not strength or choice.confidence < 1 - strength:
                    outcomes.append(Outcome(changes, reason=LOW_CONFIDENCE.format(choice.confidence, 1 - strength)))
                else:
                    outcomes.append(Outcome(changes, False, round(choice.confidence, 4)))
        return outcomes
