"""Choice on dev: by the selector's accuracy and self-BLEU, or by style, meaning and fluency together."""

import random
from collections.abc import Callable, Sequence

from restyle.data.corpus import Example, rewrite_examples
from restyle.nn.classifier import Classifier
from restyle.nn.settings import SelectionSettings
from restyle.text.bleu import self_bleu

_SHORTFALL_COST = 4
"""Points of self-BLEU that one point of missing accuracy costs. Training trades them at about one for one."""
_GENTLENESS = 0.2
"""Points of good rewrites that a point of self-BLEU is worth, so that a needless edit counts against a model."""


def selection_score(accuracy: float, content: float, wanted_accuracy: float) -> float:
    """Return self-BLEU, less a steep cost for falling short of the wanted accuracy, so that copying cannot win."""
    return content - _SHORTFALL_COST * max(0.0, wanted_accuracy - accuracy)


class DevSelection:
    """A fixed sample of dev, on which ways of rewriting are scored.

    Where the selector has `is_acceptable`, the score is the share of rewrites that are in style and acceptable.
    """

    def __init__(self, selector: Classifier, examples: Sequence[Example], settings: SelectionSettings) -> None:
        self.selector, self.settings = selector, settings
        self.examples = random.Random(0).sample(examples, min(settings.sentences, len(examples)))

    def measure(self, transfer: Callable[[list[str], str], list[str]]) -> dict[str, float]:
        """Rewrite the sample with `transfer(sources, to)`."""
        outputs = rewrite_examples(self.examples, transfer)
        hits = self.selector.hits(outputs, [example.to for example in self.examples])
        accuracy = 100 * sum(hits) / len(outputs)
        content = self_bleu(outputs, [example.source for example in self.examples])
        if is_acceptable := self.selector.is_acceptable:
            rows = zip(hits, self.examples, outputs, strict=True)
            good = sum(hit and is_acceptable(example, output) for hit, example, output in rows)
            score = 100 * good / len(outputs) + _GENTLENESS * content
        else:
            score = selection_score(accuracy, content, self.settings.accuracy)
        return {"score": score, "acc": accuracy, "self_bleu": content}
