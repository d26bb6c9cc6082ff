"""Choosing which of a large model's rewrites to learn from, and training a student on them."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.data.corpora.labelled import MIN_TEXTS
from restyle.data.corpora.settings import FilesData
from restyle.data.corpus import Pair, save_pairs
from restyle.methods.llm.model import listed
from restyle.methods.seq2seq.pairs import filter_pairs
from restyle.methods.seq2seq.settings import Seq2SeqSettings
from restyle.nn.critic import Critic, Verdicts
from restyle.training.recipe import Recipe
from restyle.training.run import TrainOptions, train_model

_FOLDS = 5
_STYLE = 1 / 3
"""The linear critic is less sure than a fine-tuned one, so a side fails only if the other style is twice as likely."""


class _LinearCritic:
    """A critic that tells the sources of pairs from their targets, and judges each without having seen its pair."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        texts = [text for pair in pairs for text in pair[:2]]
        self._counts = TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 4), lowercase=False, sublinear_tf=True)
        features, (groups, sides) = self._counts.fit_transform(texts), np.divmod(np.arange(len(texts)), 2)
        self._fit = LogisticRegression(C=3).fit(features, sides)
        chances = cross_val_predict(
            self._fit, features, sides, groups=groups, cv=GroupKFold(_FOLDS), method="predict_proba"
        )
        self._chances = dict(zip(texts, chances, strict=True))

    def judge(self, texts: Sequence[str]) -> Verdicts:
        """Judge each text. One that is no side of a pair, such as a clause, is judged by what all the pairs taught."""
        if new := [text for text in texts if text not in self._chances]:
            self._chances.update(zip(new, self._fit.predict_proba(self._counts.transform(new)), strict=True))
        return Verdicts(np.array([self._chances[text] for text in texts]), np.ones(len(texts), np.float32))


def sift(pairs: Sequence[Pair], recipe: Recipe) -> tuple[list[Pair], Counter[str]]:
    """Return the pairs that pass the filters for a model's rewrites, and why the others did not."""
    settings = recipe.params.section(Seq2SeqSettings, "seq2seq").pairs.model_copy(update={"style": _STYLE})
    kept, counts = list[Pair](), Counter(unchanged=sum(pair.source == pair.target for pair in pairs))
    for direction in dict.fromkeys(pair[2:] for pair in pairs):
        own = [pair for pair in pairs if pair[2:] == direction and pair.source != pair.target]
        if len(own) < _FOLDS:
            counts["too few of their style"] += len(own)
            continue
        critic = cast(Critic, _LinearCritic(own))
        passed, fates = filter_pairs(own, critic, list(direction), settings)
        kept += [pair for pair in passed if pair[2:] == direction]
        counts.update({fate: count for fate, count in fates.items() if fate.startswith("dropped")})
    return kept, +counts


FEWEST_PAIRS = 2 * MIN_TEXTS


def check_student(options: TrainOptions, *inputs: Path | None) -> None:
    """Refuse now what training would refuse after the teacher has been paid."""
    options.check(*inputs)
    if options.variant and not options.recipe().teach(options.variant, Path("pairs.jsonl")):
        raise RestyleError(f"{options.variant} does not learn from pairs. Choose another --variant.")


def train_student(
    options: TrainOptions, pairs: Sequence[Pair], dropped: Counter[str], styles: Sequence[str], seed: int = 1
) -> tuple[list[Pair], list[str]]:
    """Give the pairs that passed the filters, and the lines of the summary. `dropped` counts the faulty replies."""
    kept, filtered = sift(pairs, options.recipe())
    fates = Counter({"learnt from": len(kept)}) + dropped + filtered
    tell(account := f"Of the large model's {fates.total():,} replies: {listed(fates)}.")
    sizes = Counter(pair.to for pair in kept)
    if sizes[rarest := min(styles, key=sizes.__getitem__)] < FEWEST_PAIRS:
        raise RestyleError(
            f"Only {sizes[rarest]} rewrites to {rarest} are fit to learn from, and a student needs {FEWEST_PAIRS}. "
            "Give more sentences, examples or a clearer style, or ask a better model."
        )
    with TemporaryDirectory() as scratch:
        save_pairs(kept, file := Path(scratch, "pairs.jsonl"))
        return kept, [account, *train_model(FilesData(source="files", path=str(file), seed=seed), options)]
