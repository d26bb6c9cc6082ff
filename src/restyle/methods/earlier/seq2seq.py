"""The kind `seq2seq`: a fine-tuned BART proposes rewrites, and a critic chooses among them."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import ctranslate2
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from restyle.core.errors import style_index
from restyle.core.model_folder import read_description
from restyle.core.params import Probability, Schema
from restyle.data.corpus import CorpusInfo
from restyle.methods.method import Method
from restyle.methods.rewriter import Outcome, Rewriter, at_strength
from restyle.nn.critic import Critic, Verdicts, open_network
from restyle.text.alignment import align, changes_between, clauses, keeps_facts, readable

_MOST_TOKENS = 480
"""A sentence with more tokens is left whole, and is never cut off."""
_BATCH_TOKENS = 512
_IN_STYLE = 0.9
"""A sentence that the critic is this sure of is left as it is."""
_LEFT_STANDING, _LEAST_FACTOR = 0.1, 0.3
"""A clause with a lower probability of the style lowers the confidence, by a factor no smaller than this."""


class DecodingSettings(Schema):
    beam: PositiveInt
    likelihood: NonNegativeFloat
    """The weight of a candidate's mean log-probability, beside the log of the critic's confidence in it."""
    strength: Probability
    """By default, a rewrite is made if its confidence is at least 1 less this strength."""
    enough: Probability = 1
    """Below 1, the likeliest rewrite is tried alone first, and the search ends at a rewrite with this confidence."""
    widest: NonNegativeInt = 0
    """A wider beam, for a sentence whose best rewrite is more likely wrong than right."""
    rounds: PositiveInt = 1
    """Above 1, the best rewrite is rewritten again, which can turn a clause that the first round left."""


class Description(Schema):
    corpus: CorpusInfo
    lowercase: bool
    decoding: DecodingSettings


class Generator:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self._translator, self._tokenizer = open_network(ctranslate2.Translator, folder, device)

    def candidates(self, texts: Sequence[str], to: str, beam: int) -> list[dict[str, float]]:
        """Return each text's finished rewrites, with their mean log-probabilities.

        A text has none if it is too long, or has a character that the network cannot write back.
        """
        tokenizer, found = self._tokenizer, [dict[str, float]() for _ in texts]
        encoded = enumerate(tokenizer.encode_batch([f"{to}: {text}" for text in texts]))
        rows = sorted(
            (len(row), number, [tokenizer.id_to_token(index) for index in row.ids])
            for number, row in encoded
            if len(row) <= _MOST_TOKENS and tokenizer.decode(row.ids).split() == f"{to}: {texts[number]}".split()
        )
        while rows:
            size = max(1, min(_BATCH_TOKENS * 2, _BATCH_TOKENS * 3 // beam) // rows[0][0])
            batch, rows = rows[:size], rows[size:]
            limit = min(2 * batch[-1][0] + 10, _MOST_TOKENS + 30)
            options = {"beam_size": beam, "num_hypotheses": beam, "return_scores": True, "disable_unk": True}
            results = self._translator().translate_batch(
                [row for *_, row in batch], max_decoding_length=limit, **options
            )
            for (_, number, _), result in zip(batch, results, strict=True):
                for tokens, score in zip(result.hypotheses, result.scores, strict=True):
                    text = " ".join(tokenizer.decode([tokenizer.token_to_id(token) or 0 for token in tokens]).split())
                    if text and len(tokens) < limit:
                        found[number].setdefault(text, score)
        return found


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
            found = dict(zip(rows, self._candidates(starts, to, beam), strict=True))
            for row in rows:
                found[row].pop(choices[row].text or "", None)
            earlier = dict(likelihoods) if again else {}
            for row, text, confidence in self._improvements(texts, found, sources, style):
                score = found[row][text] + earlier.get(row, 0)
                merit = math.log(confidence + 1e-9) + decoding.likelihood * score
                if merit > best.get(row, -math.inf):
                    best[row], likelihoods[row], choices[row] = merit, score, Choice(text, confidence)
        return choices

    def _improvements(
        self, texts: Sequence[str], found: Mapping[int, Iterable[str]], sources: Verdicts, style: int
    ) -> Iterator[tuple[int, str, float]]:
        """Yield the row, text and confidence of each rewrite that keeps its source's facts and is nearer the style."""
        offers = [
            (row, text)
            for row, own in found.items()
            for text in own
            if text != texts[row] and keeps_facts(texts[row], text)
        ]
        judged = self._judge([text for _, text in offers], style)
        for (row, text), (after, throughout, natural) in zip(offers, judged, strict=True):
            if after > sources.styles[row, style]:
                yield row, text, float(after * throughout * min(1, natural / sources.natural[row]))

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
        choices = zip(sentences, self.choose(self._readable(sentences), to), strict=True)
        return [
            Outcome([], in_style, round(confidence, 4))
            if text is None
            else self._outcome(typed, text, confidence, strength)
            for typed, (text, confidence, in_style) in choices
        ]

    def alternatives(self, sentences: list[str], to: str, strength: float | None, count: int) -> list[list[Outcome]]:
        """Offer the rewrites of a beam twice as wide as `count`, since many are no nearer the style."""
        texts, style = self._readable(sentences), style_index(self.description.corpus.styles, to)
        found, offers = dict(enumerate(self._candidates(texts, to, 2 * count))), [list[Outcome]() for _ in texts]
        for row, text, confidence in self._improvements(texts, found, self.critic.judge(texts), style):
            offers[row].append(self._outcome(sentences[row], text, confidence, strength))
        return offers

    def _readable(self, sentences: list[str]) -> list[str]:
        return [readable(text, self.description.corpus.tokenizer, self.description.lowercase) for text in sentences]

    def _outcome(self, typed: str, rewrite: str, confidence: float, strength: float | None) -> Outcome:
        tokenizer = self.description.corpus.tokenizer
        if self.description.lowercase:
            changes = align(typed, tokenizer.normalize(rewrite), tokenizer)
        else:
            changes = changes_between(typed, rewrite, dictionary=tokenizer.dictionary)
        return at_strength(changes, confidence, self.description.decoding.strength if strength is None else strength)


def load(path: Path, device: str) -> Rewriter:
    description = read_description(path, "seq2seq", Description)
    model = Seq2SeqModel(description, Generator(path / "generator", device), Critic(path / "critic", device))
    return Rewriter(
        description.corpus,
        model.rewrite,
        has_strength=True,
        spaced=not description.lowercase,
        min_confidence=0,
        offer=model.alternatives,
    )


SEQ2SEQ = Method(Description, [], load, on_gpu=True)
