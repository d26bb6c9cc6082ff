"""Two methods: the search, and the edit model, which by default learns from it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.core.params import Params
from restyle.methods.edit.settings import TEACHER, EditSettings, SearchSettings
from restyle.methods.method import GUIDE, SELECTOR, Job, Method, ModelRequest, Plot, Step
from restyle.methods.rewriter import Outcome, Rewriter, Status
from restyle.text.edits import changes_to_text
from restyle.text.units import split_units

_HERE, SEARCH_MODEL = "restyle.methods.edit", f"{{dir}}/models/{TEACHER}-s{{seed}}"
FIT = Step("search", f"{_HERE}.presets:fit_search", share=0.2, model_holds_text=True)
LESSONS = Step(
    "lessons",
    f"{_HERE}.training:write_lessons",
    reads=["{dir}/text", "{dir}/guide", "{pairs}"],
    writes=["{dir}/lessons/{name}"],
    settings=("lessons",),
    needs={"threads": 8},
    group="edit",
    defaults={"pairs": SEARCH_MODEL},
)
TRAIN = Step(
    "train_edit",
    f"{_HERE}.training:train_tagger",
    reads=["{dir}/text", "{dir}/selector", SEARCH_MODEL, "{dir}/lessons/{name}"],
    plots=[Plot()],
    needs={"gpu": "whole"},
    group="edit",
    loop="{variant}",
)
SWEEP = Step(
    "sweep",
    f"{_HERE}.analyses:sweep",
    reads=["{dir}/test", "{dir}/judges/textcnn", "{model}"],
    writes=[],
    settings=(),
    plots=[Plot("{dir}/sweeps/{name}.csv", "sweeps")],
    group="edit",
)
PROBE = Step(
    "probe",
    f"{_HERE}.analyses:probe",
    reads=["{dir}/text", "{dir}/judges", "{model}"],
    writes=[],
    settings=(),
    notes=["{dir}/probes/{name}.json"],
    needs={"mem_mb": 2500},
    group="edit",
)
_STEPS = [LESSONS, TRAIN, SWEEP, PROBE]


def plan(request: ModelRequest) -> Iterator[Job]:
    """Plan the jobs. Whoever teaches it, the model checks its edits against the search's weights for words."""
    jobs, pairs = request.pairs(TEACHER)
    yield from (Job(GUIDE, {}), Job(SELECTOR, {}), *request.jobs_of(TEACHER), *jobs)
    yield from (request.job(LESSONS, **pairs), *map(request.job, _STEPS[1:]))


def check(params: Params) -> None:
    if TEACHER not in params.variants_of("search"):
        raise RestyleError(
            f"{params.where}: variants needs {TEACHER}, with the method search, to teach the edit model."
        )


def load_search(path: Path, _device: str) -> Rewriter:
    from restyle.methods.edit.teacher import Teacher, transfer_all

    teacher = Teacher(path)

    def rewrite(sentences: list[str], to: str, _strength: float | None) -> list[Outcome]:
        split = ((text, split_units(text, teacher.corpus.tokenizer)) for text in sentences)
        return [Outcome(changes_to_text(text, units, teacher.edits(units, to))) for text, units in split]

    return Rewriter(teacher.corpus, rewrite, write=partial(transfer_all, path, teacher.corpus))


def load(path: Path, _device: str) -> Rewriter:
    from restyle.methods.edit.model import load_editor

    editor = load_editor(path)

    def rewrite(sentences: list[str], to: str, strength: float | None) -> list[Outcome]:
        return [
            Outcome(changes, status is Status.IN_STYLE, round(confidence, 4))
            for changes, status, confidence in editor.decide(sentences, to, strength)
        ]

    return Rewriter(
        editor.corpus,
        rewrite,
        has_strength=True,
        write=editor.transfer,
        passes=lambda _: 1,
        min_confidence=0,
        batch_size=2000,
    )


SEARCH = Method(SearchSettings, [FIT], load_search, withhold_text=f"{_HERE}.privacy:forget_rare_phrases")
EDIT = Method(
    EditSettings,
    _STEPS,
    load,
    plan,
    check,
    describe=lambda settings: ([settings.train.steps], "O(1)"),
    withhold_text=f"{_HERE}.privacy:forget_rare_pairs",
)
