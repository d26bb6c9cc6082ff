"""Choice on dev, by the selector's accuracy and self-BLEU."""

import random
from collections.abc import Callable, Sequence

from restyle.nn.classifier import Classifier
from restyle.nn.settings import SelectionSettings
from restyle.store.corpus import Example, rewrite_examples
from restyle.text.bleu import self_bleu

_SHORTFALL_COST = 4
"""Points of self-BLEU that one point of missing accuracy costs. Training trades them at about one for one."""


def selection_score(accuracy: float, content: float, wanted_accuracy: float) -> float:
    """Self-BLEU, less a steep cost for falling short of the wanted accuracy. Copying the source cannot win."""
    return content - _SHORTFALL_COST * max(0.0, wanted_accuracy - accuracy)


class DevSelection:
    """Scores a way of rewriting on a fixed sample of dev."""

    def __init__(self, selector: Classifier, examples: Sequence[Example], settings: SelectionSettings) -> None:
        self.selector, self.settings = selector, settings
        self.examples = random.Random(0).sample(examples, min(settings.sentences, len(examples)))

    def measure(self, transfer: Callable[[list[str], str], list[str]]) -> dict[str, float]:
        """Rewrite the sample with `transfer(sources, to)`."""
        outputs = rewrite_examples(self.examples, transfer)
        accuracy = 100 * sum(self.selector.hits(outputs, [example.to for example in self.examples])) / len(outputs)
        content = self_bleu(outputs, [example.source for example in self.examples])
        return {
            "score": selection_score(accuracy, content, self.settings.accuracy),
            "acc": accuracy,
            "self_bleu": content,
        }
