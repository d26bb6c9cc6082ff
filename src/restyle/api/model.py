"""`restyle.load`, and rewriting texts of any length."""

from collections.abc import Sequence
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

from restyle.api.joining import Guard, Reading, join, read
from restyle.api.keeping import Keep
from restyle.api.kinds import open_rewriter
from restyle.api.origin import Origin, origin_of, reopen
from restyle.api.results import Result
from restyle.api.texts import Options, TextRewriter
from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.documents.passages import Passage
from restyle.guard.check import changed_fact, names_an_opinion
from restyle.rewriting.rewriter import LOW_CONFIDENCE, Outcome, Rewriter
from restyle.store.findings import TrainingFindings

BUNDLED = Path(__file__).parent.parent / "bundled" / "yelp"
"""The fast bundled model."""
NAMED = {"default": BUNDLED.with_name("default"), "fast": BUNDLED}
_AT_ONCE = 5000
"""Sentences given to a model in one call, which bounds its memory."""


def model_folder(path: str | PathLike[str] | None) -> Path:
    """A model folder of the user's own wins over a bundled model of the same name."""
    if path is None:
        return NAMED["default"]
    folder = Path(path).expanduser()
    return folder if (folder / "model.json").exists() else NAMED.get(str(folder), folder)


def load(path: str | PathLike[str] | None = None, device: str = "cpu", workers: int = 1) -> "Model":
    """Open a model folder of any variant, or the bundled model `default` or `fast`. One that can runs on `device`.

    A long list of texts is shared among `workers` processes, which each open the model.
    """
    if workers < 1:
        raise RestyleError(f"workers is {workers}, and must be 1 or more.")
    folder = model_folder(path)
    rewriter, findings = open_rewriter(folder, device), TrainingFindings.load(folder)
    if findings.faults:
        tell(f"warning: When it was trained, {folder} was found not fit to use. {' '.join(findings.faults)}")
    return Model(rewriter._replace(opinion=rewriter.opinion or findings.opinion), origin_of(folder, device), workers)


class Model(TextRewriter):
    """A method's rewriter, with the reading of documents and the guard of facts around it.

    Without `guarded`, it gives what the method wrote, even where that changes a fact. The grid scores that.
    """

    def __init__(
        self, rewriter: Rewriter, origin: Origin | None = None, workers: int = 1, *, guarded: bool = True
    ) -> None:
        self._rewriter, self._origin, self._workers = rewriter, origin, 1 if rewriter.remote else workers
        self.styles, self._guarded, self._opinion = list(rewriter.corpus.styles), guarded, rewriter.opinion
        self.batch_size = rewriter.batch_size

    def __getstate__(self) -> dict[str, Any]:
        left_out = ("_workers", "_rewriter") if self._origin else ("_workers",)
        return {name: value for name, value in vars(self).items() if name not in left_out}

    @cached_property
    def _rewriter(self) -> Rewriter:
        """After unpickling, it is opened on first use: an error while a task is unpickled would hang a pool."""
        assert self._origin
        return reopen(self._origin)

    @property
    def has_confidence(self) -> bool:
        return self._rewriter.min_confidence is not None

    @property
    def is_remote(self) -> bool:
        return self._rewriter.remote

    @property
    def identity(self) -> str:
        return repr(self._origin)

    def rewrite_passages(
        self, passages: Sequence[Passage], targets: Sequence[str | None], options: Options
    ) -> list[Result]:
        pairs = zip(passages, targets, strict=True)
        readings = [read(passage, guarded=self._guarded) if to else Reading(passage, None, []) for passage, to in pairs]
        return self.rewrite_readings(readings, targets, options)

    def rewrite_readings(
        self, readings: Sequence[Reading], targets: Sequence[str | None], options: Options
    ) -> list[Result]:
        """For passages that are taken apart already. Only the sentences that each lists are rewritten."""
        kept, strength = Keep(options.keep), options.strength
        self._check_strength(strength)
        least = self._least_confidence(options.min_confidence, strength)
        outcomes: dict[str | None, dict[str, Outcome]] = {None: {}}
        guards: dict[str | None, Guard] = {}
        for style in filter(None, dict.fromkeys(targets)):
            own = (reading for reading, target in zip(readings, targets, strict=True) if target == style)
            sentences = dict.fromkeys(sentence for reading in own for _, sentence in reading.sentences)
            outcomes[style] = self._outcomes(list(sentences), style, strength, least)
            if self._guarded:
                guards[style] = partial(changed_fact, to=style, opinion=self._opinion or names_an_opinion(style))
        pairs = zip(readings, targets, strict=True)
        return [join(reading, outcomes[to], kept, self._rewriter, guards.get(to)) for reading, to in pairs]

    def _outcomes(self, sentences: list[str], to: str, strength: float | None, least: float) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        for first in range(0, len(sentences), _AT_ONCE):
            batch = sentences[first : first + _AT_ONCE]
            outcomes.update(zip(batch, self._rewriter.rewrite(batch, to, strength), strict=True))
        for sentence, (changes, _, confidence, reason, _) in outcomes.items() if least else ():
            if changes and not reason and (confidence or 0) < least:
                outcomes[sentence] = Outcome(changes, reason=LOW_CONFIDENCE.format(confidence or 0, least))
        return outcomes

    def _least_confidence(self, given: float | None, strength: float | None) -> float:
        if given is None:
            return (self._rewriter.min_confidence or 0) if strength is None else 0
        if not self.has_confidence:
            raise RestyleError("This model gives its rewrites no confidence, so leave out the least confidence.")
        if not 0 <= given <= 1:
            raise RestyleError(f"The least confidence is {given}, and must be from 0 to 1.")
        return given

    def _check_strength(self, strength: float | None) -> None:
        if strength is None:
            return
        if not self._rewriter.has_strength:
            raise RestyleError("This model has no strength to set: leave it out.")
        if not 0 <= strength <= 1:
            raise RestyleError(f"strength is {strength}, and must be from 0 to 1.")
