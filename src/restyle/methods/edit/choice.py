"""Choosing which of the tagger's proposals for one sentence are made. A tag is an edit without its place."""

import math
from collections.abc import Container, Sequence
from operator import mul
from sys import intern
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeFloat

from restyle.core.params import Probability, Schema
from restyle.core.vocabulary import END, Vocabulary
from restyle.methods.edit.bigrams import BigramTable
from restyle.methods.edit.evidence import Evidence, LexiconCheck
from restyle.text.edits import Edit, shifted, splits_a_fact
from restyle.text.units import AnyUnits, Units, is_plain_word

ANY = "*"


class Tag(NamedTuple):
    """Replace `old`, which starts `offset` units from the site, with `new`. A * in `old` is any word."""

    offset: int
    old: tuple[str, ...]
    new: tuple[str, ...]

    @classmethod
    def of(cls, edit: Edit, words: Sequence[str]) -> "Tag":
        """Make an edit's tag. A replacement suits any word. Whatever else goes is named, so none goes by mistake."""
        old = tuple(ANY if place == edit.site and edit.words else words[place] for place in range(edit.start, edit.end))
        return cls(edit.start - edit.site, old, edit.words)

    @classmethod
    def parse(cls, text: str) -> "Tag":
        """Read a tag as `str` writes it."""
        removed, _, new = text.partition(">")
        offset, *old = removed.split()
        return cls(int(offset), tuple(old), tuple(map(intern, new.split())))

    def __str__(self) -> str:
        return " ".join([str(self.offset), *self.old, ">", *self.new])

    def at(self, site: int, words: Sequence[str]) -> Edit | None:
        """Return the edit that this makes at `site`, if it fits the words there and changes them."""
        offset, old, new = self
        start = site + offset
        end = start + len(old)
        if start < 0 or (old and end > len(words)) or (found := tuple(words[start:end])) == new:
            return None
        for place, wanted in enumerate(old):
            if wanted != ANY and wanted != found[place]:
                return None
        return Edit(site, start, end, new)


class Draft:
    """A sentence being edited. `edits` are placed by the `source`, and `words` and `margin` are as after them."""

    __slots__ = ("edits", "margin", "source", "units", "words")

    def __init__(self, units: Units, margin: float) -> None:
        self.units, self.source, self.words, self.margin = units, units.words, units.words, margin
        self.edits: list[Edit] = []

    def allows(self, edit: Edit, editable: Container[str]) -> bool:
        """Check that the edit replaces only `editable` words, splits no fact, clashes with none and leaves a word."""
        _, start, end, new = edit
        for place in range(start, end):
            if self.units.protected[place] or self.source[place] not in editable:
                return False
        if start == end and splits_a_fact(self.units, edit):
            return False
        if self.edits and any(map(edit.clashes, self.edits)):
            return False
        removed = end - start - len(new) + len(self.source) - len(self.words)
        if removed <= 0:
            return True
        for word in self.source:
            removed -= word[0].isalnum()
            if removed < 0:
                return True
        return False

    def surroundings(self, start: int, end: int, vocabulary: Vocabulary) -> tuple[int, int, int, int, int]:
        """Locate a span of the source as it is now, with the indices of two words before it and one after."""
        if self.edits:
            shift = shifted(start, self.edits) - start
            start, end = start + shift, end + shift
        words, index = self.words, vocabulary.index
        earlier = index(words[start - 2]) if start > 1 else END
        before = index(words[start - 1]) if start else END
        return start, end, earlier, before, index(words[end]) if end < len(words) else END

    def make(self, edit: Edit, start: int, end: int, margin: float) -> None:
        """Make the edit, which lies from `start` to `end` in `words`."""
        self.words, self.margin = [*self.words[:start], *edit.words, *self.words[end:]], margin
        self.edits.append(edit)


_LIKELY = 0.5
_ECHO_REACH = 15
"""A repeat further away than a short sentence is no echo. If it were, a long sentence would run out of new words."""
_DELETION = Tag(0, (ANY,), ())
_Offer = tuple[float, float, int]
"""The most that a tag can score at a site, its probability there, and its index."""


class Prediction(NamedTuple):
    """The tagger's outputs, for a batch or, without the first axis, for one sentence."""

    status: NDArray[np.float32]
    """These are the probabilities of the statuses, as [batch, statuses]."""
    sites: NDArray[np.float32]
    """[batch, length]: the probability that a unit is the site of an edit."""
    tags: NDArray[np.int64]
    """[batch, length, choices]: the likeliest edits at each unit, best first."""
    shares: NDArray[np.float32]
    """[batch, length, choices]: their probabilities."""


class ChoiceSettings(Schema):
    """The limits on the choice of edits. With the defaults, and no `LexiconCheck`, the tagger's word is final."""

    leniency: Probability = 0.5
    """Until the sentence has turned, a site needs only this share of the threshold, which is 1 − strength."""
    sure: Probability = 0.0
    """Once it has turned, a site needs at least this probability."""
    versatility: NonNegativeFloat = 0.0
    """The weight of the log of how many neighbours a new word has had: `bad` suits more nouns than `rude`."""
    style: NonNegativeFloat = 0.0
    """The weight of how far an edit leaves the sentence short of the safe margin, where no likely site is left."""
    fit: NonNegativeFloat = 0.0
    """The weight of whether the first new word has been seen two places after the word that stands there."""
    echo: Probability = 1.0
    """What an edit's probability is multiplied by where one nearby wrote the same, as in `rude and rude`."""
    deletion: Probability = 0.0
    """The least probability of just deleting a site's word, since a rare word has no tag that deletes it."""
    give_up: float = 3.0
    """Edits are withdrawn where they leave the old style's log odds above this."""
    caution: float = 0.0
    """This is added to the teacher's `evidence.required`."""


class Choice(NamedTuple):
    edits: list[Edit]
    margin: float | None = None
    """The log odds of the target style after them, where there is a check."""


class _Rule(NamedTuple):
    """A tag, and what can be known of it before it is offered."""

    tag: Tag
    swaps: bool
    """Whether it just writes something in place of the word at its site, as most do."""
    indices: list[int]
    """The vocabulary's indices of the words that it writes."""
    plausibility: float
    """How plausible the pairs of those words are."""


class Chooser:
    """An edit's score is a product: its probability, and a factor of at most 1 for each thing in `ChoiceSettings`."""

    def __init__(
        self,
        settings: ChoiceSettings,
        tags: Sequence[Tag],
        vocabulary: Vocabulary,
        bigrams: BigramTable,
        check: LexiconCheck | None,
        skip_bigrams: BigramTable | None,
    ) -> None:
        self.settings, self.tags, self.vocabulary, self.bigrams, self.check = settings, tags, vocabulary, bigrams, check
        self.skip_bigrams = skip_bigrams
        self._editable = frozenset(filter(is_plain_word, vocabulary.words))
        self._rules, self._appeal = list[_Rule](), list[float]()
        for tag in [*tags, _DELETION]:
            indices, swaps = list(map(vocabulary.index, tag.new)), bool(tag.new) and tag[:2] == (0, (ANY,))
            self._rules.append(_Rule(tag, swaps, indices, bigrams.plausibility(indices)))
            self._appeal.append(
                math.exp(settings.versatility * (bigrams.versatility(indices) - bigrams.versatility([])))
            )

    def floor(self, threshold: float) -> float:
        """Return the probability that a site must pass to be visited."""
        return threshold * self.settings.leniency

    def choose(self, units: AnyUnits, prediction: Prediction, target: int, threshold: float) -> Choice:
        """Visit the sites, likeliest first, and at each make the best edit that fits."""
        check, settings, floor = self.check, self.settings, self.floor(threshold)
        units, chances, evidence, margin = Units.of(units), prediction.sites.tolist(), None, math.inf
        if check:
            if (found := check.read(units, target)) is None:
                return Choice([])
            evidence, (margin, against, _) = found
        draft, sites = Draft(units, margin), sorted(range(len(units.words)), key=chances.__getitem__, reverse=True)
        for rank, site in enumerate(sites, 1):
            chance, needed = chances[site], floor
            if chance <= floor:
                break
            if draft.edits:
                if any(edit.start <= site < edit.end for edit in draft.edits):
                    continue
                # A style word that still stands is a clause still to turn.
                if not check or (
                    draft.margin > check.limits.safe_margin and against.get(site, 0) <= check.limits.strong
                ):
                    needed = max(threshold, settings.sure)
            if chance > needed and not units.protected[site]:
                # While a likely site is still to come, this edit need not turn the sentence alone.
                weight = 0 if rank < len(sites) and chances[sites[rank]] > _LIKELY else settings.style
                tags, shares = prediction.tags[site].tolist(), prediction.shares[site].tolist()
                # A site is only as likely as the share of the tagger's choices there that fit.
                wanted = needed / chance * sum(shares)
                self._edit(draft, site, self._offers(tags, shares, units.words[site]), wanted, evidence, weight)
        if not check:
            return Choice(draft.edits)
        # Edits that leave the sentence well within its old style are more likely nonsense than progress.
        return Choice(draft.edits, draft.margin) if draft.margin > -settings.give_up else Choice([])

    def _offers(self, tags: list[int], shares: list[float], word: str) -> list[_Offer]:
        """Rank the tags that fit the word, the best first."""
        if self.settings.deletion:
            offered = dict(zip(tags, shares, strict=True))
            tag = next((tag for tag in tags if self.tags[tag] == (0, (word,), ())), len(self.tags))
            offered[tag] = max(offered.get(tag, 0.0), self.settings.deletion)
            tags, shares = list(offered), list(offered.values())
        return sorted(zip(map(mul, shares, map(self._appeal.__getitem__, tags)), shares, tags), reverse=True)  # noqa: B905

    def _edit(
        self, draft: Draft, site: int, offers: list[_Offer], wanted: float, evidence: Evidence | None, weight: float
    ) -> None:
        """Make the best edit, if the shares of those that fit add up to more than `wanted`.

        Whatever is learnt about an offer can only lower its score, so most offers are never looked at.
        """
        check, bigram, skip_bigrams, settings = self.check, self.bigrams.pair, self.skip_bigrams, self.settings
        word, margin, best, best_score, at_site = draft.source[site], draft.margin, None, 0.0, None
        if word in self._editable and (
            not draft.edits or draft.allows(Edit(site, site, site + 1, (word,)), self._editable)
        ):
            at_site = draft.surroundings(site, site + 1, self.vocabulary)
        written = [edit.words for edit in draft.edits if abs(edit.site - site) <= _ECHO_REACH]
        for score, share, index in offers:
            if score <= best_score and wanted < 0:
                break
            tag, swaps, indices, kept = self._rules[index]
            if swaps:
                if not at_site or tag.new == (word,):
                    continue
                start, end, earlier, before, after = at_site
            elif (edit := tag.at(site, draft.source)) and draft.allows(edit, self._editable):
                start, end, earlier, before, after = draft.surroundings(edit.start, edit.end, self.vocabulary)
            else:
                continue
            kept *= bigram(before, indices[0]) * bigram(indices[-1], after) if indices else bigram(before, after)
            if indices and tag.new in written:
                kept *= settings.echo
            wanted -= share * kept
            score *= kept
            # How well it fits says which edit to make, and not whether to make one.
            if score > best_score and skip_bigrams and indices and start >= 2:
                score *= skip_bigrams.pair(earlier, indices[0]) ** settings.fit
            if score > best_score and check and evidence:
                margin = evidence.margin_after(draft.words, draft.margin, start, end, tag.new)
                if margin <= draft.margin + check.limits.weakest:
                    continue
                if weight:
                    score *= math.exp(-weight * check.shortfall(margin))
            if score > best_score:
                best, best_score = (tag, start, end, margin), score
        if best and wanted < 0:
            (offset, old, new), start, end, margin = best
            draft.make(Edit(site, site + offset, site + offset + len(old), new), start, end, margin)
