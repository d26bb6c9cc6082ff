"""The steps that make the tagger's examples, train it on them, and choose its default strength on dev."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from restyle.core.errors import RestyleError
from restyle.core.model_folder import create_model_folder
from restyle.core.storage import read_json
from restyle.core.terminal import tell
from restyle.core.vocabulary import END, UNK, Vocabulary
from restyle.data.corpus import Corpus, load_pairs
from restyle.methods.edit.bigrams import BigramTable
from restyle.methods.edit.choice import Prediction, Tag
from restyle.methods.edit.evidence import LexiconCheck
from restyle.methods.edit.lessons import Lesson, lessons_from_pairs, load_lessons, make_lessons, save_lessons
from restyle.methods.edit.method import SEARCH_MODEL
from restyle.methods.edit.model import KIND, NETWORK_FILE, STRENGTHS, EditDescription, Editor
from restyle.methods.edit.presets import CHOICE, edit_settings, presets
from restyle.methods.edit.settings import TEACHER, EditSettings, LessonSettings
from restyle.methods.edit.tagger import STATUSES, Tagger, export
from restyle.methods.edit.teacher import Teacher
from restyle.methods.rewriter import Status
from restyle.methods.run import ResumableWork, Run
from restyle.nn.batching import LengthBatches, pad, to_device
from restyle.nn.classifier import Classifier
from restyle.nn.devices import device_of, reseed
from restyle.nn.loop import Curve, Session, train
from restyle.nn.selection import DevSelection
from restyle.text.units import find_measures, unit_words

_IGNORED = -100


class EditTask:
    def __init__(
        self,
        corpus: Corpus,
        lessons: Sequence[Lesson],
        selector: Classifier,
        settings: EditSettings,
        seed: int,
        check: LexiconCheck | None = None,
    ) -> None:
        self.lessons, self.settings, self.styles = lessons, settings, corpus.info.styles
        turned = [lesson for lesson in lessons if lesson.status == Status.CHANGED]
        counts = Counter(Tag.of(edit, lesson.words) for lesson in turned for edit in lesson.edits)
        if not counts:
            raise RestyleError(
                "The teacher turned no sentence, so there is nothing to learn. The styles must differ in their "
                "words, with hundreds of sentences each. Otherwise, lower search.evidence.required."
            )
        self.tags = {tag: index for index, (tag, _) in enumerate(counts.most_common(settings.tags))}
        sentences = [unit_words(line, corpus.info.tokenizer) for line in chain(*corpus.train.values())]
        vocabulary = Vocabulary.build(sentences, settings.vocabulary)
        self.network = Tagger(settings.network, len(vocabulary), len(self.styles), len(self.tags))
        description = EditDescription(
            corpus=corpus.info,
            tags=list(map(str, self.tags)),
            strength=0.5,
            unknown_limit=settings.unknown_limit,
            choice=settings.choice,
            measures=find_measures(sentences),
            checked=check is not None,
        )
        rows = list(map(vocabulary.encode, sentences))
        bigrams = BigramTable.count(rows, len(vocabulary))
        skip_bigrams = BigramTable.count(rows, len(vocabulary), reach=2) if settings.choice.fit else None
        self.editor = Editor(description, vocabulary, bigrams, self._predict, check, skip_bigrams)
        self.batches = LengthBatches([len(lesson.words) for lesson in lessons], settings.train.batch_size, seed)
        self.selection = DevSelection(selector, corpus.dev_examples, settings.selection)

    def losses(self, step: int) -> dict[str, Tensor]:
        """Return the losses per sentence for whether it can be turned, at which units, and with which edit at each."""
        device, lessons = device_of(self.network), [self.lessons[row] for row in self.batches[step]]
        tokens = pad([self.editor.vocabulary.encode(lesson.words) for lesson in lessons], device)
        sites = pad([_site_targets(lesson) for lesson in lessons], device, _IGNORED)
        facts = pad([[self.styles.index(lesson.to), STATUSES.index(lesson.status)] for lesson in lessons], device)
        edits = [
            [row, edit.site, self.tags.get(Tag.of(edit, lesson.words), _IGNORED)]
            for row, lesson in enumerate(lessons)
            if lesson.status == Status.CHANGED
            for edit in lesson.edits
        ]
        rows, places, tags = pad(edits or [[0, 0, _IGNORED]], device).unbind(1)

        # Names and rare words reach the model as UNK, and are never the reason for an edit.
        dropped = (torch.rand(tokens.shape, device=device) < self.settings.word_dropout) & (tokens > END) & (sites != 1)
        states, status = self.network.read(tokens.masked_fill(dropped, UNK), facts[:, 0])
        site_logits, taught = self.network.site(states)[..., 0].float(), (sites != _IGNORED).float()
        sums = {
            "status": functional.cross_entropy(status, facts[:, 1], reduction="sum"),
            "site": functional.binary_cross_entropy_with_logits(
                site_logits, (sites == 1).float(), taught, reduction="sum"
            ),
            "tag": functional.cross_entropy(self.network.tag(states[rows, places]), tags, reduction="sum"),
        }
        return {name: total / len(lessons) for name, total in sums.items()}

    def evaluate(self) -> dict[str, float]:
        return self.best_strength(STRENGTHS[10:-1:3])

    def best_strength(self, strengths: Sequence[float]) -> dict[str, float]:
        """Return the measurements on dev at the best of `strengths`. Of equals, the weakest wins."""
        trials = [
            self.selection.measure(partial(self.editor.transfer, strength=strength)) | {"strength": strength}
            for strength in strengths
        ]
        return max(trials, key=lambda trial: trial["score"])

    def _predict(self, tokens: NDArray[np.int64], styles: NDArray[np.int64]) -> Prediction:
        with torch.inference_mode():
            outputs = self.network(
                *(to_device(torch.from_numpy(array), device_of(self.network)) for array in (tokens, styles))
            )
        return Prediction(*(output.cpu().numpy() for output in outputs))


def _site_targets(lesson: Lesson) -> list[int]:
    """Label each site 1 and the rest 0, END included. A failed attempt says nothing about where the sites are."""
    if lesson.edits and lesson.status != Status.CHANGED:
        return [_IGNORED] * (len(lesson.words) + 1)
    sites = {edit.site for edit in lesson.edits}
    return [int(place in sites) for place in range(len(lesson.words) + 1)]


def train_edit(
    corpus: Corpus,
    lessons: Sequence[Lesson],
    settings: EditSettings,
    *,
    selector: Classifier,
    seed: int,
    session: Session,
    path: Path,
    teacher: Path | None = None,
) -> Curve:
    """Train the tagger, and save it at `path` with the strength that does best on dev.

    Given the folder of the `teacher`, the model checks its edits against that lexicon.
    """
    check = Teacher(teacher).check(settings.choice.caution) if teacher else None
    reseed(session.device, seed)
    task = EditTask(corpus, lessons, selector, settings, seed, check)
    task.network.to(session.device)
    curve = train(task, settings.train, seed, session)
    # At 1 every unit is a site, which is never a good default.
    strength = task.best_strength(STRENGTHS[1:-1])["strength"]
    description = task.editor.description.model_copy(update={"strength": strength})
    with create_model_folder(path, KIND, description, task.editor.vocabulary) as draft:
        for bigrams in filter(None, (task.editor.bigrams, task.editor.chooser.skip_bigrams)):
            bigrams.save(draft)
        if check:
            check.save(draft)
        export(task.network, draft / NETWORK_FILE)
    return curve


_FEWEST_SENTENCES = 200
"""However little time there is, it learns from this many of each style, and chooses on as many of dev."""
_CHOICE_COST, _CHOICE_SHARE = 7, 0.15
"""Trying every strength on a dev sentence takes about as long as searching 7 sentences."""
_EPOCHS = 12


def _settings(run: Run) -> tuple[EditSettings, float]:
    """Return the settings, which outside the grid follow the search's preset, and its seconds for a sentence."""
    if run.corpus:
        return run.settings(EditSettings), 0
    best = read_json(run.path(CHOICE.replace("{name}", f"{TEACHER}-s{run.seed}")))
    preset = next(preset for preset in presets(run.params, TEACHER, run.changes) if preset.name == best["name"])
    return edit_settings(run.params, run.variant, preset, run.changes), best["seconds"]


def write_lessons(run: Run) -> None:
    (settings, seconds), corpus, teacher = _settings(run), run.tokens, run.pairs(SEARCH_MODEL)
    if teacher.is_file():
        lessons = lessons_from_pairs(corpus, load_pairs(teacher), settings.lessons, run.seed)
    else:
        count = run.affordable(settings.lessons.sentences, _FEWEST_SENTENCES, 1, lambda: seconds * len(corpus.train))
        tell(f"The teacher rewrites {sum(min(count, len(set(own))) for own in corpus.train.values()):,} sentences.")
        sized = LessonSettings(sentences=count, agreement=settings.lessons.agreement)
        # The guide reads on the CPU. A GPU would stand idle through the search.
        guide, saved = Classifier.load(run.folder / "guide"), ResumableWork(run.checkpoint(f"lessons-{run.name}"))
        lessons = make_lessons(corpus, teacher, guide, sized, run.seed, saved)
    save_lessons(lessons, run.path("{dir}/lessons/{name}"))


def train_tagger(run: Run) -> None:
    settings, seconds = _settings(run)
    count = run.affordable(
        settings.selection.sentences, _FEWEST_SENTENCES, _CHOICE_SHARE, lambda: seconds * _CHOICE_COST
    )
    curve = train_edit(
        run.tokens,
        load_lessons(run.path("{dir}/lessons/{name}")),
        settings.model_copy(update={"selection": settings.selection.model_copy(update={"sentences": count})}),
        selector=run.classifier("selector"),
        seed=run.seed,
        session=run.session(run.name, settings.train, _EPOCHS, 1 - _CHOICE_SHARE),
        path=run.model,
        teacher=run.path(SEARCH_MODEL),
    )
    run.save_curve(run.name, curve)
