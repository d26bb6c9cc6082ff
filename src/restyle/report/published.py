"""One corpus's folder in reports/published, and the findings that its stored outputs and scores give.

docs/published.md lists the files.
"""

import gzip
import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from restyle.core.errors import RestyleError
from restyle.core.params import Schema, parse
from restyle.core.storage import read_json, read_stored_lines, whole_file
from restyle.data.corpora.settings import Data
from restyle.data.corpus import Example
from restyle.metrics.metric import Statistics, SystemOutputs
from restyle.metrics.settings import PretrainedSettings, YardstickSettings
from restyle.metrics.significance import RESAMPLES
from restyle.report.findings import (
    PLOTTED,
    About,
    ComparedSentence,
    Findings,
    Ratings,
    Speed,
    read_attachment,
    read_frame,
)
from restyle.report.measured import Measured
from restyle.report.results import VariantSummary

PUBLISHED = Path("reports", "published")
BASELINES, JUDGED = "baselines", "judged"
"""These two files of scores stand beside those of the models."""
TEST_SET = "test set"


class CorpusRecord(Schema):
    """What it takes to score a corpus's outputs again. It is kept as corpus.json."""

    profile: str
    data: Data
    pretrained: PretrainedSettings
    yardsticks: YardstickSettings
    text: dict[str, str]
    """The digests of the training text and of the test set."""
    judges: dict[str, str]
    """The digests of the judges that the latest run trained."""
    variants: list[str]
    """They are in the order of the tables."""


class ModelRecord(Schema):
    """How one file of outputs was made."""

    variant: str
    seed: int
    summary: VariantSummary
    passes: float | None
    recipe: dict[str, str]
    """The digests of the code and the settings that made it, which all the seeds of a variant share."""
    run: str
    """The folder in `runs` that has its lock, commit and machine."""


def md5(path: Path) -> str:
    """Hash a file as DVC does."""
    return hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()


def examples_digest(examples: list[Example]) -> str:
    """Hash a test set. It is the hash of the file test.jsonl that holds it."""
    lines = (f"{json.dumps(asdict(example), ensure_ascii=False)}\n" for example in examples)
    return hashlib.md5("".join(lines).encode(), usedforsecurity=False).hexdigest()


def published_corpora(root: Path) -> list["PublishedCorpus"]:
    return [PublishedCorpus(folder) for folder in sorted((root / PUBLISHED).glob("[!._]*")) if folder.is_dir()]


class PublishedCorpus:
    def __init__(self, folder: Path) -> None:
        self.folder, self.name = folder, folder.name
        self.has_outputs = (folder / "corpus.json").exists()
        """Without them, it has only the data of its tables."""

    @cached_property
    def record(self) -> CorpusRecord:
        return parse(CorpusRecord, read_json(path := self.folder / "corpus.json"), str(path))

    @cached_property
    def models(self) -> dict[str, ModelRecord]:
        """Each model by its name, `VARIANT-sSEED`, in the order of the tables."""
        files = (self.folder / "training").glob("*.json")
        found = {file.stem: parse(ModelRecord, read_json(file), str(file)) for file in files}
        order = sorted(found, key=lambda name: (self.record.variants.index(found[name].variant), found[name].seed))
        return {name: found[name] for name in order}

    def outputs_file(self, model: str) -> Path:
        return self.folder / "outputs" / f"{model}.txt"

    def outputs(self, model: str, examples: list[Example]) -> SystemOutputs:
        """Read a model's outputs, and refuse any other `examples` than those that it rewrote."""
        if examples_digest(examples) != self.record.text[TEST_SET]:
            raise RestyleError(f"The outputs in {self.folder} are for another test set than this code prepares.")
        if len(lines := read_stored_lines(path := self.outputs_file(model))) != len(examples):
            raise RestyleError(f"{path} has {len(lines):,} lines, and the test set has {len(examples):,}.")
        return SystemOutputs(lines, examples)

    def save_scores(self, name: str, models: list[str], content: Mapping[str, Any]) -> None:
        """Save statistics and their signatures, with the digests of the outputs of the `models` that they are of."""
        text = json.dumps({"outputs": self._digests(models), **content}, separators=(",", ":"), allow_nan=False)
        with whole_file(self.folder / "scores" / f"{name}.json.gz") as draft:
            draft.write_bytes(gzip.compress(text.encode(), mtime=0))

    def scores(self, name: str) -> dict[str, Any]:
        """Read what `save_scores` wrote, and refuse it if the outputs are no longer the same."""
        path, models = (
            self.folder / "scores" / f"{name}.json.gz",
            {BASELINES: [], JUDGED: self.models}.get(name, [name]),
        )
        content = json.loads(gzip.decompress(path.read_bytes())) if path.exists() else {}
        if content.get("outputs") != self._digests(list(models)):
            raise RestyleError(f"{path} does not have the scores of the stored outputs. Run `make tables`.")
        return dict(content)

    def _digests(self, models: list[str]) -> dict[str, str]:
        return {model: md5(self.outputs_file(model)) for model in models}

    def findings(self) -> Findings:
        """Work out the scores, intervals and tests from the statistics that the stages stored."""
        judged, baselines = self.scores(JUDGED), self.scores(BASELINES)
        statistics: dict[str, list[Statistics]] = {}
        passes: dict[str, list[float | None]] = {}
        for name, model in self.models.items():
            statistics.setdefault(model.variant, []).append(
                self.scores(name)["statistics"][name] | judged["statistics"][name]
            )
            passes.setdefault(model.variant, []).append(model.passes)
        statistics |= {name: [own | judged["statistics"][name]] for name, own in baselines["statistics"].items()}
        about = About(
            corpus=self.name,
            profile=self.record.profile,
            source=self.record.data.source,
            variants={model.variant: model.summary for model in self.models.values()},
            seeds=sorted({model.seed for model in self.models.values()}),
            resamples=RESAMPLES,
            signatures=baselines["signatures"] | judged["signatures"],
            **{key: judged[key] for key in ("training_text", "sizes", "source_accuracy")},
        )
        return Findings(
            about=about,
            examples=[ComparedSentence(**example) for example in judged["examples"]],
            ratings=read_attachment(Ratings, self.folder / "ratings.json", self.name, about.profile),
            speed=read_attachment(Speed, self.folder / "speed.json", self.name, about.profile),
            **Measured(about, statistics, passes, judged["released"], judged["directions"]).frames(),
            **{name: read_frame(self.folder / "training" / f"{name}.csv") for name in PLOTTED},
        )
