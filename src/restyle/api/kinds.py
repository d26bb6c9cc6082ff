"""Each kind of model folder, behind one way of rewriting sentences. A method is imported when a model needs it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from restyle.api.alignment import align
from restyle.core.errors import RestyleError
from restyle.core.extras import needing_pipeline
from restyle.methods.edit.editor import Status
from restyle.methods.edit.edits import Change, changes_to_text
from restyle.methods.edit.units import split_units
from restyle.store.corpus import CorpusInfo
from restyle.store.model_folder import model_kind


class Outcome(NamedTuple):
    """What a model makes of one sentence."""

    changes: list[Change]
    in_style: bool = False
    confidence: float | None = None


class Rewriter(NamedTuple):
    corpus: CorpusInfo
    rewrite: Callable[[list[str], str, float | None], list[Outcome]]
    """From sentences, the target style and the strength."""
    has_strength: bool


def open_rewriter(path: Path) -> Rewriter:
    if (kind := model_kind(path)) not in _OPENERS:
        raise RestyleError(f"{path} holds a '{kind}' model, which does not rewrite text.")
    with needing_pipeline():
        return _OPENERS[kind](path)


def _edit(path: Path) -> Rewriter:
    from restyle.methods.edit.model import load_editor

    editor = load_editor(path)

    def rewrite(sentences: list[str], to: str, strength: float | None) -> list[Outcome]:
        return [
            Outcome(changes, status is Status.IN_STYLE, round(confidence, 4))
            for changes, status, confidence in editor.decide(sentences, to, strength)
        ]

    return Rewriter(editor.corpus, rewrite, has_strength=True)


def _search(path: Path) -> Rewriter:
    from restyle.methods.edit.teacher import Teacher

    teacher = Teacher(path)

    def rewrite(sentences: list[str], to: str, _strength: float | None) -> list[Outcome]:
        split = ((text, split_units(text, teacher.corpus.tokenizer)) for text in sentences)
        return [Outcome(changes_to_text(text, units, teacher.edits(units, to))) for text, units in split]

    return Rewriter(teacher.corpus, rewrite, has_strength=False)


def _nar(path: Path) -> Rewriter:
    from restyle.methods.nar.model import NarModel

    model = NarModel.load(path)
    return _aligned(model.corpus, lambda sentences, to, _: model.transfer(sentences, to), has_strength=False)


def _latent(path: Path) -> Rewriter:
    from restyle.methods.latent.model import LatentModel

    model = LatentModel.load(path)

    def transfer(sentences: list[str], to: str, strength: float | None) -> list[str]:
        # At 0 the model would still reconstruct, and might get that wrong.
        return [""] * len(sentences) if strength == 0 else model.transfer(sentences, to, strength)

    return _aligned(model.corpus, transfer, has_strength=True)


def _aligned(
    corpus: CorpusInfo, transfer: Callable[[list[str], str, float | None], list[str]], *, has_strength: bool
) -> Rewriter:
    """For a model that writes whole sentences. One that it returns empty is left as it was."""

    def rewrite(sentences: list[str], to: str, strength: float | None) -> list[Outcome]:
        pairs = zip(sentences, transfer(sentences, to, strength), strict=True)
        return [Outcome(align(text, output, corpus.tokenizer) if output else []) for text, output in pairs]

    return Rewriter(corpus, rewrite, has_strength)


_OPENERS = {"edit": _edit, "edit-search": _search, "nar": _nar, "latent": _latent}
