"""Making pairs by masking a sentence's style words, and letting a masked language model refill them.

The language model is not trained. It says what fits the gap, and the corpus says which words mark the other style.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional

from restyle.nn.batching import map_by_length
from restyle.nn.critic import CRITIC_TOKENS
from restyle.nn.devices import device_of
from restyle.text.edits import Change, apply_changes
from restyle.text.tokens import Tokenizer
from restyle.text.units import Unit, is_plain_word, split_units, unit_words

_MASKED, _STRONG = 1.3, 2.6
"""A word with the first log-odds is masked or may fill a gap. One with the second settles a sentence's style."""
_PULL, _LIKENESS = 1.2, 16.0
"""These weigh a filler's pull, and its cosine with the masked word, against its log-probability."""
_MOST_GAPS, _LEAST_FIT = 3, -7.5
_FEWEST_USES = 5


def word_pulls(ours: Sequence[str], theirs: Sequence[str], tokenizer: Tokenizer) -> dict[str, float]:
    """Return each word's log-odds for the second style, given the sentence's other words. The lines are normalised."""
    counter = CountVectorizer(analyzer=lambda line: unit_words(line, tokenizer), binary=True)
    counts, labels = counter.fit_transform([*ours, *theirs]), [0] * len(ours) + [1] * len(theirs)
    weights = LogisticRegression(C=0.5, class_weight="balanced", solver="liblinear", random_state=0).fit(counts, labels)
    words = zip(counter.get_feature_names_out(), weights.coef_[0].tolist(), np.ravel(counts.sum(0)), strict=True)
    return {word: pull for word, pull, uses in words if uses >= _FEWEST_USES and is_plain_word(word)}


class Refiller:
    """A rewriter that masks words and refills them toward the style that `pulls` favours."""

    def __init__(self, network: Any, pieces: Any, tokenizer: Tokenizer, pulls: dict[str, float]) -> None:
        self.network, self.pieces, self.tokenizer, self.pulls = network.eval(), pieces, tokenizer, pulls
        spelt = {word: self._spell(word) for word, pull in pulls.items() if pull >= _MASKED}
        self.fillers = [word for word, row in spelt.items() if len(row) == 1 and row != [pieces.unk_token_id]]
        device = device_of(network)
        self.columns = torch.tensor([spelt[word][0] for word in self.fillers], dtype=torch.long, device=device)
        self.bonus = torch.tensor([_PULL * min(pulls[word], _STRONG) for word in self.fillers], device=device)
        embeddings = network.get_input_embeddings().weight.detach()
        self.embeddings = embeddings - embeddings.mean(0)
        self.directions = functional.normalize(self.embeddings[self.columns], dim=1)

    def gaps(self, text: str) -> list[Unit]:
        """Choose the words to mask. There are none where no word settles the style, or too little would be left."""
        units = split_units(text, self.tokenizer)
        found = [unit for unit in units if not unit.protected and self.pulls.get(unit.word, 0) <= -_MASKED]
        settled = any(self.pulls[unit.word] <= -_STRONG for unit in found)
        return found if settled and self.fillers and len(found) <= min(_MOST_GAPS, len(units) // 2) else []

    def rewrite(self, texts: Sequence[str]) -> list[str]:
        """Refill each text's gaps. One comes back as it was if it has no gap, or one that no filler fits."""
        gaps, mask = [self.gaps(text) for text in texts], self.pieces.mask_token
        masked = [
            apply_changes(text, [Change(gap.start, gap.end, mask) for gap in own])
            for text, own in zip(texts, gaps, strict=True)
        ]
        rows = self.pieces(masked, truncation=True, max_length=CRITIC_TOKENS)["input_ids"]
        fits = map_by_length(rows, self._fits, device_of(self.network), 512)
        return list(map(self._fill, texts, gaps, fits))

    def _spell(self, word: str) -> list[int]:
        return self.pieces(f" {word}", add_special_tokens=False)["input_ids"]

    def _fits(self, tokens: Tensor) -> Sequence[Tensor]:
        """Return log-probabilities [gaps, fillers] for each row. The costly output layer is given only the gaps."""
        real = tokens != 0  # What `map_by_length` pads with. Some networks begin a sentence with it.
        real[:, 0] = True
        tokens = tokens.where(real, self.pieces.pad_token_id)
        gaps = tokens == self.pieces.mask_token_id
        with self.network.get_output_embeddings().register_forward_pre_hook(lambda _, states: states[0][gaps]):
            logits = self.network(input_ids=tokens, attention_mask=real).logits
        return logits.log_softmax(-1)[:, self.columns].split(gaps.sum(1).tolist())

    def _fill(self, text: str, gaps: list[Unit], fits: Tensor) -> str:
        if len(gaps) != len(fits):  # It was cut short, or spells the mask itself.
            return text
        changes, used = [], set(self.tokenizer.words(text))
        for gap, fit in zip(gaps, fits, strict=True):
            old = functional.normalize(self.embeddings[self._spell(gap.word)].mean(0), dim=0)
            ranked = (fit + self.bonus + _LIKENESS * self.directions @ old).argsort(descending=True)
            best = next((place for place in ranked.tolist() if self.fillers[place] not in used), None)
            if best is None or fit[best] < _LEAST_FIT:
                return text
            used.add(word := self.fillers[best])
            changes.append(Change(gap.start, gap.end, word.capitalize() if text[gap.start].isupper() else word))
        return apply_changes(text, changes)
