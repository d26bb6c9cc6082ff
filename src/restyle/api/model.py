"""`restyle.load`, and the model that it returns. A method is imported only when a model folder needs it."""

import zlib
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from restyle.api import MOST_ALTERNATIVES
from restyle.api.alternatives import with_alternatives
from restyle.api.joining import Guard, SplitPassage, join, split_sentences
from restyle.api.keeping import Keep
from restyle.api.results import Result
from restyle.api.texts import Options, TextRewriter, checked_share
from restyle.core.errors import RestyleError, needing
from restyle.core.model_folder import DEFAULT_MODEL, TrainingFindings, model_kind
from restyle.core.terminal import tell
from restyle.methods import method_of_kind
from restyle.methods.method import Method
from restyle.methods.rewriter import LOW_CONFIDENCE, Rewriter
from restyle.methods.rewriter import Outcome as Outcome
from restyle.text.documents.passages import Passage
from restyle.text.guard.check import changed_fact, names_an_opinion


def method_of(path: Path) -> Method:
    if not (method := method_of_kind(kind := model_kind(path))):
        raise RestyleError(f"{path} holds a '{kind}' model, which does not rewrite text.")
    return method


def open_rewriter(path: Path, device: str = "cpu") -> Rewriter:
    with needing("pipeline"):
        return method_of(path).load(path, device)


class Origin(NamedTuple):
    folder: Path
    device: str
    checksums: tuple[tuple[str, int], ...]
    """With these, a worker never runs another model than its parent, and a cache keyed by the pickle is right."""


def origin_of(folder: Path, device: str) -> Origin:
    names = (str(file.relative_to(folder)) for file in sorted(folder.rglob("[!.]*")) if file.is_file())
    return Origin(folder.resolve(), device, _checksums(folder, names))


@lru_cache(maxsize=2)
def reopen(origin: Origin) -> Rewriter:
    """Open a model in a worker. It is sent with every task, but opened only once."""
    rewriter = open_rewriter(origin.folder, origin.device)
    if _checksums(origin.folder, dict(origin.checksums)) != origin.checksums:
        raise RestyleError(f"{origin.folder} has changed since this model was loaded from it. Load it again.")
    return rewriter


def _checksums(folder: Path, names: Iterable[str]) -> tuple[tuple[str, int], ...]:
    return tuple((name, zlib.crc32((folder / name).read_bytes())) for name in names if (folder / name).is_file())


BUNDLED = DEFAULT_MODEL.with_name("yelp")
"""This is the folder of the bundled model `fast`."""
NAMED = {"default": DEFAULT_MODEL, "fast": BUNDLED}
_AT_ONCE = 5000
"""A model is given at most this many sentences in one call, which bounds its memory."""


def model_folder(path: str | PathLike[str] | None) -> Path:
    """Find the folder of a model. The user's own wins over a bundled model of the same name."""
    if path is None:
        return NAMED["default"]
    folder = Path(path).expanduser()
    return folder if (folder / "model.json").exists() else NAMED.get(str(folder), folder)


def load(path: str | PathLike[str] | None = None, device: str = "cpu", workers: int = 1) -> "Model":
    """Open a model folder of any variant, or the bundled model `default` or `fast`. One that can runs on `device`.

    A long list of texts is shared among `workers` processes, which each open the model.
    """
    if not isinstance(workers, Integral) or int(workers) < 1:
        raise RestyleError(f"workers is {workers!r:.40}, and must be a whole number, 1 or more.")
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
        self._rewriter, self._origin, self._workers = rewriter, origin, 1 if rewriter.connect else workers
        self.styles, self._guarded, self._opinion = list(rewriter.corpus.styles), guarded, rewriter.opinion
        self.batch_size, self.is_large = rewriter.batch_size, rewriter.is_large

    def __getstate__(self) -> dict[str, Any]:
        left_out = ("_workers", "_rewriter") if self._origin else ("_workers",)
        return {name: value for name, value in vars(self).items() if name not in left_out}

    @cached_property
    def _rewriter(self) -> Rewriter:
        """The model, opened on first use, since an error while a task is unpickled would hang a pool."""
        assert self._origin
        return reopen(self._origin)

    @property
    def has_confidence(self) -> bool:
        return self._rewriter.min_confidence is not None

    @property
    def is_remote(self) -> bool:
        return self._rewriter.connect is not None

    def connect(self, **options: object) -> None:
        if self._rewriter.connect:
            self._rewriter.connect(**options)

    @property
    def identity(self) -> str:
        return repr(self._origin)

    def rewrite_passages(
        self, passages: Sequence[Passage], targets: Sequence[str | None], options: Options
    ) -> list[Result]:
        pairs = zip(passages, targets, strict=True)
        splits = [
            split_sentences(passage, guarded=self._guarded) if to else SplitPassage(passage, None, [])
            for passage, to in pairs
        ]
        return self.rewrite_split(splits, targets, options)

    def rewrite_split(
        self, splits: Sequence[SplitPassage], targets: Sequence[str | None], options: Options
    ) -> list[Result]:
        """Rewrite only the listed sentences of passages that are split already."""
        kept, strength = Keep(options.keep), options.strength
        self._check_strength(strength)
        self._check_alternatives(options.alternatives)
        least = self._least_confidence(options.min_confidence, strength)
        outcomes: dict[str | None, dict[str, Outcome]] = {None: {}}
        guards: dict[str | None, Guard] = {}
        for style in filter(None, dict.fromkeys(targets)):
            own = (split for split, target in zip(splits, targets, strict=True) if target == style)
            sentences = dict.fromkeys(sentence for split in own for _, sentence in split.sentences)
            outcomes[style] = self._outcomes(list(sentences), style, strength, least)
            if self._guarded:
                guards[style] = partial(changed_fact, to=style, opinion=self._is_opinion(style))
        pairs = zip(splits, targets, strict=True)
        if not options.alternatives:
            return [join(split, outcomes[to], kept, self._rewriter, guards.get(to)) for split, to in pairs]
        offers = {to: self._offers(own, to, options, least) if to else {} for to, own in outcomes.items()}
        return [
            with_alternatives(
                split,
                outcomes[to],
                offers[to],
                partial(join, split, keep=kept, rewriter=self._rewriter, guard=guards.get(to)),
                options.alternatives,
            )
            for split, to in pairs
        ]

    def _offers(
        self, outcomes: dict[str, Outcome], to: str, options: Options, least: float
    ) -> dict[str, list[Outcome]]:
        """Search again for each sentence that needs a change, so that asking for alternatives changes no output."""
        assert self._rewriter.offer
        needing = [sentence for sentence, outcome in outcomes.items() if outcome.needs_change and not outcome.in_style]
        offers = dict[str, list[Outcome]]()
        for first in range(0, len(needing), _AT_ONCE):
            batch = needing[first : first + _AT_ONCE]
            found = self._rewriter.offer(batch, to, options.strength, options.alternatives)
            for sentence, own in zip(batch, found, strict=True):
                sure_enough = (offer for offer in own if (offer.confidence or 0) >= least)
                offers[sentence] = sorted(sure_enough, key=lambda offer: offer.confidence or 0, reverse=True)
        return offers

    def _is_opinion(self, style: str) -> bool:
        return self._opinion or names_an_opinion(style)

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
        return checked_share(given, "The least confidence")

    def _check_alternatives(self, count: int) -> None:
        if not isinstance(count, Integral) or not 0 <= int(count) <= MOST_ALTERNATIVES:
            raise RestyleError(f"alternatives is {count!r}, and must be a whole number from 0 to {MOST_ALTERNATIVES}.")
        if count and not self._rewriter.offer:
            raise RestyleError("This model gives no alternatives. The default model does, and so do pretrained ones.")

    def _check_strength(self, strength: float | None) -> None:
        if strength is None:
            return
        if not self._rewriter.has_strength:
            raise RestyleError("This model has no strength to set: leave it out.")
        checked_share(strength, "strength")
