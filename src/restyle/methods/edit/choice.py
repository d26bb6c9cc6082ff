"""Which of the tagger's proposals for one sentence are made."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeFloat

from restyle.core.schema import Probability, Schema
from restyle.methods.edit.check import Check
from restyle.methods.edit.edits import Edit, apply_edits, shifted, splits_a_fact
from restyle.methods.edit.evidence import Reading
from restyle.methods.edit.seams import Seams
from restyle.methods.edit.tags import Tag
from restyle.methods.edit.units import Unit, is_plain_word
from restyle.text.vocabulary import END, Vocabulary

_LIKELY = 0.5


class Prediction(NamedTuple):
    """The tagger's outputs, for a batch or, without the first axis, for one sentence."""

    status: NDArray[np.float32]
    """[batch, statuses]: probabilities."""
    sites: NDArray[np.float32]
    """[batch, length]: the probability that a unit is the site of an edit."""
    tags: NDArray[np.int64]
    """[batch, length, choices]: the likeliest edits at each unit, best first."""
    shares: NDArray[np.float32]
    """[batch, length, choices]: their probabilities."""


class ChoiceSettings(Schema):
    """With the defaults, and no `Check`, the tagger's word is final."""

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
    """What an edit's probability is multiplied by where another has written the same, as in `rude and rude`."""
    deletion: Probability = 0.0
    """The least probability of just deleting a site's word, since a rare word has no tag that deletes it."""
    give_up: float = 3.0
    """Edits are withdrawn where they leave the old style's log odds above this."""
    caution: float = 0.0
    """Added to the teacher's `evidence.required`."""


class Choice(NamedTuple):
    edits: list[Edit]
    margin: float | None = None
    """The log odds of the target style after them, where there is a check."""


class Chooser:
    def __init__(
        self,
        settings: ChoiceSettings,
        tags: Sequence[Tag],
        vocabulary: Vocabulary,
        seams: Seams,
        check: Check | None,
        skips: Seams | None,
    ) -> None:
        self.settings, self.tags, self.vocabulary, self.seams, self.check = settings, tags, vocabulary, seams, check
        self.skips = skips

    def choose(self, units: list[Unit], prediction: Prediction, target: int, threshold: float) -> Choice:
        """Visit the sites, likeliest first, and at each make the best edit that fits."""
        words, check, settings = [unit.word for unit in units], self.check, self.settings
        found = check.read(units, target) if check else (None, Reading(math.inf, {}, []))
        if found is None:
            return Choice([])
        chances, edits = prediction.sites.tolist(), list[Edit]()
        evidence, (margin, against, _) = found
        sites = sorted(range(len(units)), key=lambda site: -chances[site])
        for rank, site in enumerate(sites, 1):
            # A style word that still stands is a clause still to turn.
            unfinished = check and (margin <= check.limits.safe_margin or against.get(site, 0) > check.limits.strong)
            turned = edits and not unfinished
            needed = max(threshold, settings.sure) if turned else threshold * settings.leniency
            if chances[site] <= needed:
                continue
            options = self._options(units, site, prediction, edits)
            # A site is only as likely as the share of the tagger's choices there that fit.
            if chances[site] * sum(options.values()) / prediction.shares[site].sum() <= needed:
                continue
            scores = {
                edit: math.log(share) + settings.versatility * self._versatility(edit)
                for edit, share in options.items()
            }
            if not (check and evidence):
                edits.append(max(scores, key=scores.__getitem__))
                continue
            # While a likely site is still to come, this edit need not turn the sentence alone.
            weight = 0 if rank < len(sites) and chances[sites[rank]] > _LIKELY else settings.style
            best, best_score, least = None, -math.inf, margin + check.limits.weakest
            for edit in sorted(scores, key=scores.__getitem__, reverse=True):
                if scores[edit] <= best_score:
                    break
                after = evidence.read(apply_edits(words, [*edits, edit])).margin
                if after > least and (score := scores[edit] - weight * check.shortfall(after)) > best_score:
                    best, best_score, margin = edit, score, after
            edits += [best] if best else []
        if not check:
            return Choice(edits)
        # Edits that leave the sentence well within its old style are more likely nonsense than progress.
        return Choice(edits, margin) if margin > -settings.give_up else Choice([])

    def _versatility(self, edit: Edit) -> float:
        return self.seams.versatility([self.vocabulary.index(word) for word in edit.words])

    def _options(self, units: list[Unit], site: int, prediction: Prediction, made: list[Edit]) -> dict[Edit, float]:
        """The allowed edits at a site, each with its probability, lowered where it would leave a bad seam."""
        if units[site].protected or any(edit.start <= site < edit.end for edit in made):
            return {}
        words, options, fits = [unit.word for unit in units], {}, dict[Edit, float]()
        tags = zip(prediction.tags[site].tolist(), prediction.shares[site].tolist(), strict=True)
        offers = {self.tags[tag].at(site, words): share for tag, share in tags}
        if self.settings.deletion:
            deletion = Edit(site, site, site + 1, ())
            offers[deletion] = max(offers.get(deletion, 0.0), self.settings.deletion)
        for edit, share in offers.items():
            if edit and self._allowed(edit, units, made):
                start = shifted(edit.start, made)
                indices = [END, *self.vocabulary.encode(apply_edits(words, [*made, edit]))]
                share *= self.seams.plausibility(indices[start : start + len(edit.words) + 2])
                if self.skips and edit.words and start >= 2:
                    fits[edit] = self.skips.plausibility(indices[start - 1 : start + 2]) ** self.settings.fit
                echoes = edit.words and any(edit.words == other.words for other in made)
                options[edit] = share * self.settings.echo if echoes else share
        # How well they fit says which edit to make, and not whether to make one.
        weighted = {edit: share * fits.get(edit, 1.0) for edit, share in options.items()}
        return {
            edit: share * sum(options.values()) / sum(weighted.values()) for edit, share in weighted.items() if share
        }

    def _allowed(self, edit: Edit, units: list[Unit], made: list[Edit]) -> bool:
        old = units[edit.start : edit.end]
        if any(unit.protected or unit.word not in self.vocabulary or not is_plain_word(unit.word) for unit in old):
            return False
        removed = sum(other.end - other.start - len(other.words) for other in [edit, *made])
        leaves_a_word = removed < sum(unit.word[0].isalnum() for unit in units)
        return leaves_a_word and not splits_a_fact(units, edit) and not any(map(edit.clashes, made))
