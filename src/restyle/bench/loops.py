"""Every training loop of a grid, ready to take steps. Nothing is trained first: a step costs the same either way."""

import random
from collections.abc import Callable
from functools import cached_property, partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import torch

from restyle.core.errors import RestyleError
from restyle.core.params import Params
from restyle.core.schema import overlay, read_yaml
from restyle.methods.edit.editor import Status
from restyle.methods.edit.lessons import Lesson
from restyle.methods.edit.settings import EditSettings
from restyle.methods.edit.training import EditTask
from restyle.methods.latent.autoencoder import Autoencoder
from restyle.methods.latent.autoencoder_training import AutoencoderTask
from restyle.methods.latent.classifier_training import ClassifierTask
from restyle.methods.latent.classifiers import build_classifier
from restyle.methods.latent.settings import LatentSettings
from restyle.methods.nar.distillation import distill
from restyle.methods.nar.model import NarModel
from restyle.methods.nar.settings import NarSettings
from restyle.methods.nar.training import NarTask
from restyle.metrics.gru import GruLanguageModel, GruTask
from restyle.nn.classifier import Classifier, TextCnnTask
from restyle.nn.devices import choose_device
from restyle.nn.loop import Task
from restyle.nn.settings import ClassifierSettings, TrainSettings
from restyle.pipeline.profiles import read_profile
from restyle.pipeline.schema import validate
from restyle.rewriting.edits import Edit
from restyle.store.corpus import Corpus
from restyle.text.vocabulary import Vocabulary

_SAMPLE = 20_000
"""Made-up lessons, pairs or latents."""


class Loop(NamedTuple):
    task: Task
    settings: TrainSettings
    changes: tuple[int, ...] = ()
    """The steps at which other losses come into use."""

    def phases(self) -> list[range]:
        """Runs of steps that cost alike."""
        return [range(*ends) for ends in pairwise(sorted({0, *self.changes, self.settings.steps}))]


Builders = dict[str, Callable[[], Loop]]


class Loops:
    """At the sizes of params.yaml's `values`, on the text of `corpus`."""

    def __init__(self, values: Any, corpus: Corpus) -> None:
        self.params, self.sections, self.corpus = Params(values), validate(values), corpus
        self.device = choose_device(self.sections.runtime)
        self.gpu = torch.cuda.get_device_name() if self.device.type == "cuda" else None
        self.by_style = corpus.words()
        self.sentences = list(chain(*self.by_style))

    @classmethod
    def open(cls, text: Path, profile: str | None) -> "Loops":
        """In the pipeline of the working folder, with a profile's values where one is named."""
        if not (text / "corpus.json").is_file():
            raise RestyleError(
                f"{text} is not a prepared corpus. Build the pipeline, and name data/PROFILE/CORPUS/text."
            )
        changes = {**read_profile(Path(), profile), "profile": profile} if profile else {}
        return cls(overlay(read_yaml(Path("params.yaml")), changes), Corpus.load(text))

    def of_corpus(self) -> Builders:
        """Those that run once for each corpus."""
        sections = self.sections
        classifiers = {"guide": sections.guide, "selector": sections.selector, "judge TextCNN": sections.judges.textcnn}
        return {name: partial(self._textcnn, its) for name, its in classifiers.items()} | {"judge GRU": self._gru}

    def of_variant(self, variant: str) -> Builders:
        """Those that a variant needs for each seed. Two variants that share a loop give it the same name."""
        match self.sections.group(variant):
            case "nar":
                return {variant: partial(self._nar, variant)}
            case "nar_kd":
                return self.of_variant(self.sections.distill.teacher) | {variant: partial(self._nar, variant)}
            case "edit":
                return {variant: partial(self._edit, variant)}
            case "latent":
                return {
                    f"{self.sections.autoencoder(variant)[0]} auto-encoder": partial(self._autoencoder, variant),
                    f"{variant} classifier": partial(self._latent_classifier, variant),
                }
        return {}

    def _classifier(self, settings: ClassifierSettings) -> Classifier:
        classifier = Classifier(self.corpus.info, settings, Vocabulary.build(self.sentences, settings.vocabulary))
        classifier.network.to(self.device)
        return classifier

    @cached_property
    def _guide(self) -> Classifier:
        return self._classifier(self.sections.guide)

    @cached_property
    def _sample(self) -> list[list[str]]:
        return random.Random(0).choices(self.sentences, k=_SAMPLE)

    def _textcnn(self, settings: ClassifierSettings) -> Loop:
        return Loop(TextCnnTask(self._classifier(settings), self.corpus, self.by_style), settings.train)

    def _gru(self) -> Loop:
        settings = self.sections.judges.gru
        network = GruLanguageModel(settings, Vocabulary.build(self.sentences, settings.vocabulary)).to(self.device)
        return Loop(GruTask(network, self.sentences, []), settings.train)

    def _nar(self, variant: str) -> Loop:
        settings = self.params.variant(NarSettings, variant)
        model = NarModel(self.corpus.info, settings, Vocabulary.build(self.sentences, settings.vocabulary))
        model.network.to(self.device)
        copies = distill(self.corpus, lambda texts, _: texts) if settings.distillation else {}
        changes = (settings.reconstruction_steps, settings.contrast_start if settings.contrastive else 0)
        return Loop(NarTask(model, self.corpus, self._guide, self._guide, 0, copies), settings.train, changes)

    def _edit(self, variant: str) -> Loop:
        settings, to = self.params.variant(EditSettings, variant), self.corpus.info.styles[0]
        lessons = [Lesson(words, to, Status.CHANGED, [Edit(0, 0, 1, tuple(words[-3:]))]) for words in self._sample]
        task = EditTask(self.corpus, lessons, self._guide, settings, 0)
        task.network.to(self.device)
        return Loop(task, settings.train)

    def _autoencoder(self, variant: str) -> Loop:
        settings = self.params.variant(LatentSettings, variant).autoencoder
        autoencoder = Autoencoder(self.corpus.info, settings, Vocabulary.build(self.sentences, settings.vocabulary))
        autoencoder.network.to(self.device)
        pairs = list(pairwise(map(" ".join, self._sample)))
        return Loop(AutoencoderTask(autoencoder, self.corpus, pairs, 0), settings.train)

    def _latent_classifier(self, variant: str) -> Loop:
        settings = self.params.variant(LatentSettings, variant)
        size, styles = settings.autoencoder.network.latent_size, len(self.by_style)
        latents = list(torch.randn(styles, _SAMPLE, size, device=self.device))
        network = build_classifier(settings.classifier, size, styles).to(self.device)
        task = ClassifierTask(network, settings.classifier, latents, latents)
        return Loop(task, task.train)
