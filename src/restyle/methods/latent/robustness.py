"""How often an edit only fools the classifier: the counts behind Eq. 16 and Figure 3."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch

from restyle.core.errors import style_index
from restyle.methods.latent.model import LatentEditor
from restyle.methods.latent.settings import RobustnessSettings
from restyle.store.corpus import Example


class Cases(NamedTuple):
    """The paper's cases 1 to 4: what an edit changed, compared with the unedited latent's label and decoding."""

    keep: int
    """Neither."""
    attack: int
    """The label alone."""
    text_only: int
    both: int

    def rates(self) -> dict[str, float | None]:
        """In %. `suc` is Eq. 16, and None where every text changed.

        The paper defines Change as cases 2 and 4, and describes it as cases 3 and 4, so both are here.
        """
        same_text = self.keep + self.attack
        return {
            "suc": 100 * self.keep / same_text if same_text else None,
            "label_change": 100 * (self.attack + self.both) / sum(self),
            "text_change": 100 * (self.text_only + self.both) / sum(self),
        }


@torch.no_grad()
def count_cases(editor: LatentEditor, examples: Sequence[Example], settings: RobustnessSettings) -> dict[int, Cases]:
    """The cases after each number of steps."""
    counts = {steps: Counter[tuple[bool, bool]]() for steps in sorted(settings.steps)}
    for to in sorted({example.to for example in examples}):
        sentences = [editor.corpus.tokenizer.words(example.source) for example in examples if example.to == to]
        path = editor.path(sentences, style_index(editor.corpus.styles, to), settings.rate, [0, *counts], stop=False)
        outcomes = {
            steps: list(
                zip(editor.autoencoder.decode(z, sentences), editor.classifier(z).argmax(1).tolist(), strict=True)
            )
            for steps, z in path
        }
        for steps, count in counts.items():
            for (old_text, old_label), (text, label) in zip(outcomes[0], outcomes[steps], strict=True):
                count[text != old_text, label != old_label] += 1
    return {
        steps: Cases(count[False, False], count[False, True], count[True, False], count[True, True])
        for steps, count in counts.items()
    }
