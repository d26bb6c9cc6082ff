"""A whole run of `restyle train`."""

import math
import random
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name

from restyle.api.model import Model, load, method_of
from restyle.core.errors import DownloadError, RestyleError
from restyle.core.model_folder import TrainingFindings
from restyle.core.terminal import printable, tell
from restyle.data.corpora.own import read_pairs_file
from restyle.data.corpora.settings import FilesData
from restyle.data.corpus import Corpus, Example, save_pairs
from restyle.methods.run import seconds_each
from restyle.methods.time_limit import Budget
from restyle.nn.hub import locate
from restyle.pipeline.planning import plan, starting_models
from restyle.training.data import differ_in_opinion, load_corpus, size_warnings
from restyle.training.destination import discard, publish, require_free, workspace
from restyle.training.recipe import Recipe, choose_variant

_MIN_SENTENCES_TO_JUDGE = 100


@dataclass(frozen=True)
class TrainOptions:
    """The options that `restyle train` and `restyle distill` share. A `variant` of None is chosen to suit the data."""

    out: Path
    variant: str | None = "edit"
    minutes: float = 8
    force: bool = False
    profile: str = "cpu"
    params: Path | None = None

    def recipe(self) -> Recipe:
        return Recipe(self.variant or "edit", self.profile, self.params)

    def check(self, *inputs: Path | None) -> None:
        """Refuse a wrong time limit, and an output folder that is not free or would replace an input."""
        if not 0 < self.minutes < math.inf:
            raise RestyleError(f"--minutes is {self.minutes:g}, and must be a number above 0.")
        for path in filter(None, (*inputs, self.params)):
            require_free(self.out, path, force=self.force)


def train_model(
    data: FilesData, options: TrainOptions, pairs: Path | None = None, started: float | None = None
) -> list[str]:
    """Train a model on a user's texts, save it, and return the lines of a summary.

    `pairs` is a file to learn from beside unpaired texts. The minutes count from `started`, by `time.monotonic`.
    """
    started, out, minutes = started or time.monotonic(), options.out, options.minutes
    options.check(source := Path(data.path).expanduser(), pairs)
    recipe = options.recipe()
    corpus, typed_dev = load_corpus(data, minutes)
    if pairs and corpus.pairs:
        raise RestyleError(f"{source} holds pairs already. Put all the pairs in it, and leave out --pairs.")
    variant = options.variant or _choose(recipe, corpus, minutes, paired=bool(pairs or corpus.pairs))
    if pairs and not recipe.teach(variant, pairs):
        raise RestyleError(f"{variant} does not learn from pairs, or {pairs} is no table. Choose another --variant.")
    files = [Path(job.values["file"]) for job in plan(recipe.params, variant, 0) if "file" in job.values]
    options.check(*files)
    beside = data.model_copy(update={"path": str(pairs), "sheet": None})
    given = list(read_pairs_file(beside, corpus.info.styles)) if pairs else []

    # These take seconds to import, so a fault in the options or the file is reported first.
    importing = time.monotonic()
    from restyle.training.job import TrainingJob
    from restyle.training.verdict import confusion_warnings, length_warnings, summarise

    closing_seconds = _closing_seconds(minutes, time.monotonic() - importing)
    key = [version("restyle"), corpus, recipe.values, variant, data.seed, [path.read_bytes() for path in files]]
    with workspace(out, key) as folder:
        if corpus.pairs and not recipe.teach(variant, folder / "text" / "pairs.jsonl"):
            tell(f"warning: {variant} does not learn from pairs, so their two sides are used as unpaired text.")
        if given:  # As read with the user's options, which the step that takes them up does not know.
            save_pairs(given, folder / "given.jsonl")
            recipe.teach(variant, folder / "given.jsonl")
        budget = Budget(started + 60 * minutes - closing_seconds + _download(recipe, variant))
        job = TrainingJob(corpus, recipe, data.seed, folder)
        selector = job.selector(budget)
        confusions = confusion_warnings(corpus, selector)
        warnings = [] if corpus.pairs else length_warnings(corpus) + job.heuristics.topic_warnings()
        warnings += [] if corpus.pairs and recipe.method(variant) == "seq2seq" else size_warnings(corpus)
        for warning in warnings if corpus.pairs else warnings + confusions:
            tell(f"warning: {warning}")
        try:
            model = job.train(variant, budget)
        except RestyleError as error:
            if not isinstance(error, DownloadError):
                discard(folder)  # Resuming would only fail again.
            raise
        if withhold_text := method_of(model).withhold_text:
            resolve_name(withhold_text)(model, corpus)
        (findings := TrainingFindings(opinion=differ_in_opinion(corpus))).save(model)
        loaded, smoothing = load(model), recipe.sections.yardsticks.smoothing
        dev = _affordable(typed_dev, loaded, closing_seconds / 2)
        has_check = recipe.method(variant) == "seq2seq"
        lines, faults = summarise(
            corpus, dev, loaded, selector, smoothing, confusions, job.heuristics, has_check=has_check
        )
        findings.model_copy(update={"faults": faults}).save(model)
        options.check(source)
        publish(model, out, next(folder.glob("learnt/*.jsonl"), None))

    pace = max(budget.paces, key=lambda pace: pace.wanted_seconds, default=None)
    if pace and pace.lost > 2 * pace.updates:
        share = 100 * pace.updates / (pace.updates + pace.lost)
        warnings.append(
            f"The time allowed {share:.0f}% of the training steps. More --minutes would give a better model."
        )
    closing = f"Saved {out} after {(time.monotonic() - started) / 60:.1f} minutes."
    return [printable(line) for line in (*lines, *(f"Warning: {warning}" for warning in warnings), closing)]


def _download(recipe: Recipe, variant: str) -> float:
    """Fetch the networks that training starts from, and return the seconds, which are not taken from its time."""
    started = time.monotonic()
    for model in starting_models(recipe.params, variant):
        locate(model, announced=True)
    return time.monotonic() - started


def _choose(recipe: Recipe, corpus: Corpus, minutes: float, *, paired: bool) -> str:
    named = (recipe.changes.get("seq2seq", {}), recipe.changes.get("variants", {}).get("pretrained", {}))
    own_base = any("model" in section.get("base", {}) for section in named)
    variant, reason = choose_variant(corpus, minutes, paired=paired, own_base=own_base)
    tell(f"Training the variant {variant}, because {reason}.")
    return variant


def _affordable(dev: list[Example], model: Model, seconds: float) -> list[Example]:
    """Return as much of dev as the model can rewrite in the time."""
    drawn = random.Random(0).sample(dev, len(dev))
    each = seconds_each(model.transfer, [one.source for one in drawn[:16]], [one.to for one in drawn[:16]])
    return drawn[: max(_MIN_SENTENCES_TO_JUDGE, int(seconds / each))]


def _closing_seconds(minutes: float, import_seconds: float) -> float:
    """Return the seconds to hold back for the export and the summary. Imports show how fast the machine is."""
    return min(30 * minutes, 15 + 4 * import_seconds + minutes)
