"""What the methods of one run share."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import torch

from restyle.nn.classifier import Classifier, train_classifier
from restyle.nn.devices import choose_device
from restyle.nn.loop import Session
from restyle.nn.settings import TrainSettings
from restyle.store.corpus import Corpus
from restyle.training.budget import Budget, Pace
from restyle.training.recipe import Recipe

_CLASSIFIER_SHARE, _CLASSIFIER_EPOCHS = 0.07, 4
_SMALLEST_RUN = 300
"""Updates that a network may have, however few epochs its text would take."""


@dataclass
class Job:
    """Each finished part is saved in `folder`, where a resumed run finds it."""

    corpus: Corpus
    recipe: Recipe
    seed: int
    folder: Path
    paces: list[Pace] = field(default_factory=list)

    @cached_property
    def device(self) -> torch.device:
        return choose_device(self.recipe.sections.runtime)

    def session(self, label: str, budget: Budget, settings: TrainSettings, epochs: float) -> Session:
        """A run of the training loop that keeps within `budget`, and reads the text at most `epochs` times."""
        sentences = sum(map(len, self.corpus.train.values()))
        self.paces.append(Pace(budget, max(_SMALLEST_RUN, epochs * sentences / settings.batch_size)))
        runtime, checkpoint = self.recipe.sections.runtime, self.folder / f"{label}.pt"
        return Session(
            self.device, checkpoint, runtime.checkpoint_seconds, label, self.paces[-1], cuda_graphs=runtime.cuda_graphs
        )

    def classifier(self, role: str, budget: Budget) -> Classifier:
        """The guide or the selector. Training it takes a small share of `budget`."""
        path, settings = self.folder / role, getattr(self.recipe.sections, role)
        if not path.exists():
            session = self.session(role, budget.share(_CLASSIFIER_SHARE), settings.train, _CLASSIFIER_EPOCHS)
            train_classifier(self.corpus, settings, session)[0].save(path)
        return Classifier.load(path, self.device)
