"""Making the tagger's training examples, and training it."""

from restyle.core.terminal import tell
from restyle.methods.edit.lessons import lessons_from_pairs, load_lessons, make_lessons, save_lessons
from restyle.methods.edit.method import SEARCH_MODEL
from restyle.methods.edit.presets import CHOICE, edit_settings, presets
from restyle.methods.edit.settings import TEACHER, EditSettings, LessonSettings
from restyle.methods.edit.training import train_edit
from restyle.nn.classifier import Classifier
from restyle.steps.pieces import Pieces
from restyle.steps.run import Run
from restyle.store.atomic import read_json
from restyle.store.pairs import load_pairs

_FEWEST_SENTENCES = 200
"""Of each style to teach with, and of dev to choose on, however little time there is."""
_CHOICE_COST, _CHOICE_SHARE = 7, 0.15
"""Trying every strength on a dev sentence takes about as long as searching 7 sentences."""
_EPOCHS = 12


def _settings(run: Run) -> tuple[EditSettings, float]:
    """Outside the grid they follow the search's preset, and come with the seconds that it takes for a sentence."""
    if run.corpus:
        return run.settings(EditSettings), 0
    best = read_json(run.path(CHOICE.replace("{name}", f"{TEACHER}-s{run.seed}")))
    preset = next(preset for preset in presets(run.params, TEACHER, run.changes) if preset.name == best["name"])
    return edit_settings(run.params, run.variant, preset, run.changes), best["seconds"]


def write_lessons(run: Run) -> None:
    (settings, seconds), corpus, teacher = _settings(run), run.tokens, run.pairs(SEARCH_MODEL)
    agreement = 0 if run.rehearsal else settings.lessons.agreement
    if teacher.is_file():
        lessons = lessons_from_pairs(corpus, load_pairs(teacher), settings.lessons, run.seed)
    else:
        count = run.affordable(settings.lessons.sentences, _FEWEST_SENTENCES, 1, lambda: seconds * len(corpus.train))
        tell(f"The teacher rewrites {sum(min(count, len(set(own))) for own in corpus.train.values()):,} sentences.")
        sized = LessonSettings(sentences=count, agreement=agreement)
        # The guide reads on the CPU. A GPU would stand idle through the search.
        guide, pieces = Classifier.load(run.folder / "guide"), Pieces(run.checkpoint(f"lessons-{run.name}"))
        lessons = make_lessons(corpus, teacher, guide, sized, run.seed, pieces)
    save_lessons(lessons, run.path("{dir}/lessons/{name}"))


def train(run: Run) -> None:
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
        session=run.session(run.model, settings.train, _EPOCHS, 1 - _CHOICE_SHARE),
        path=run.model,
        teacher=run.path(SEARCH_MODEL),
    )
    run.save_curve(run.name, curve)
