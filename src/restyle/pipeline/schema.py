"""The schema of the whole of params.yaml, put together from the schemas beside the code."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from restyle.core.errors import RestyleError
from restyle.core.params import Params
from restyle.core.schema import Name, Schema, Seed, parse
from restyle.corpora.settings import Data, GyafcData
from restyle.methods.edit.settings import TEACHER, EditSettings, SearchSettings
from restyle.methods.latent.settings import LatentSettings
from restyle.methods.nar.settings import DistillSettings, InferenceSettings, NarSettings
from restyle.metrics.settings import (
    FastTextSettings,
    GruSettings,
    NgramSettings,
    OutsideClassifier,
    PretrainedModel,
    VectorSettings,
    YardstickSettings,
)
from restyle.nn.settings import ClassifierSettings, RuntimeSettings

_METHODS: dict[str, type[Schema]] = {
    "nar": NarSettings,
    "search": SearchSettings,
    "edit": EditSettings,
    "latent": LatentSettings,
}


class Grid(Schema):
    seeds: Annotated[list[Seed], Field(min_length=1)]
    corpora: Annotated[dict[Name, list[Name]], Field(min_length=1)]
    """The variants to train on each corpus."""


class CorpusEntry(Schema):
    data: Data
    outside: OutsideClassifier | None
    nar: dict[str, Any]
    search: dict[str, Any]
    edit: dict[str, Any]
    latent: dict[str, Any] | None = None


class Variant(BaseModel):
    """The other keys are switches, which the method's own schema checks."""

    model_config = ConfigDict(extra="allow", frozen=True)
    method: Literal["nar", "search", "edit", "latent"]


class JudgeSections(Schema):
    textcnn: ClassifierSettings
    fasttext: FastTextSettings
    gru: GruSettings
    ngram: NgramSettings
    vectors: VectorSettings


class PretrainedSections(Schema):
    similarity: PretrainedModel | None
    fluency: PretrainedModel | None


class PipelineSettings(Schema):
    profile: Name
    grid: Grid
    runtime: RuntimeSettings
    corpora: dict[Name, CorpusEntry]
    variants: dict[Name, Variant]
    nar: NarSettings
    inference: InferenceSettings = InferenceSettings()
    distill: DistillSettings
    search: SearchSettings
    edit: EditSettings
    latent: LatentSettings | None = None
    guide: ClassifierSettings
    selector: ClassifierSettings
    judges: JudgeSections
    pretrained: PretrainedSections
    yardsticks: YardstickSettings
    jobs: dict[str, Any]

    def group(self, variant: str) -> str:
        """The group of stages that trains a variant: its method, or "nar_kd" for one that waits for a teacher."""
        method = self.variants[variant].method
        distilled = method == "nar" and getattr(self.variants[variant], "distillation", self.nar.distillation)
        return "nar_kd" if distilled else method

    def autoencoder(self, variant: str) -> tuple[str, bool]:
        """The first latent variant with the same auto-encoder switches, which trains it, and if it is contrastive."""
        switches = {
            name: getattr(entry, "autoencoder", {}) for name, entry in self.variants.items() if entry.method == "latent"
        }
        owner = next(name for name in switches if switches[name] == switches[variant])
        return owner, bool(switches[variant].get("contrastive", self.latent and self.latent.autoencoder.contrastive))

    def active_corpora(self) -> dict[str, list[str]]:
        """The grid, less a GYAFC corpus that the user does not have."""
        return {
            corpus: variants
            for corpus, variants in self.grid.corpora.items()
            if not (isinstance(data := self.corpora[corpus].data, GyafcData) and data.folder is None)
        }


def validate(values: Any, where: str = "params.yaml") -> PipelineSettings:
    """Check every section, every variant as it would be trained, and the names that sections use for each other."""
    settings, params = parse(PipelineSettings, values, where), Params(values, where)

    def require_known(kind: str, name: str, known: Iterable[str], key: str) -> None:
        if name not in known:
            raise RestyleError(f"{where}: {key} names the unknown {kind} '{name}'. Choose from: {', '.join(known)}.")

    def require_distinct(items: list[Any], key: str) -> None:
        if len(set(items)) < len(items):
            raise RestyleError(f"{where}: {key} lists an entry twice. Remove one.")

    variants = {name: params.variant(_METHODS[entry.method], name) for name, entry in settings.variants.items()}
    for corpus, entry in settings.corpora.items():
        for switch in {"distillation", "contrastive", "iterative"} & set(entry.nar):
            raise RestyleError(f"{where}: corpora.{corpus}.nar.{switch} is a variant's switch. Remove it.")
        for name, variant in variants.items():
            if entry.latent is not None or not isinstance(variant, LatentSettings):
                params.variant(type(variant), name, corpus)
    require_distinct(settings.grid.seeds, "grid.seeds")
    for corpus, names in settings.grid.corpora.items():
        require_known("corpus", corpus, settings.corpora, "grid.corpora")
        require_distinct(names, f"grid.corpora.{corpus}")
        for name in names:
            require_known("variant", name, variants, f"grid.corpora.{corpus}")
    _check_latent(settings, where)
    if not settings.active_corpora():
        raise RestyleError(f"{where}: grid.corpora has only GYAFC, and its data.folder is null. Set it to your copy.")

    groups = {name: settings.group(name) for name in variants}
    if "edit" in groups.values() and groups.get(TEACHER) != "search":
        raise RestyleError(f"{where}: variants needs {TEACHER}, with the method search, to teach the edit model.")
    teachers = [name for name, group in groups.items() if group != "nar_kd"]
    require_known("teacher", settings.distill.teacher, teachers, "distill.teacher")
    if settings.distill.targets == "sampled" and not getattr(
        variants[settings.distill.teacher], "autoregressive", False
    ):
        raise RestyleError(f"{where}: distill.targets is sampled, which needs an autoregressive distill.teacher.")
    seeds = [settings.guide.seed, settings.selector.seed, settings.judges.textcnn.seed]
    if len(set(seeds)) < len(seeds):
        raise RestyleError(
            f"{where}: guide.seed, selector.seed and judges.textcnn.seed must differ, to train them apart."
        )
    return settings


def _check_latent(settings: PipelineSettings, where: str) -> None:
    """Refuse overrides that the shared stages would never see, and the lack of a key that dvc.yaml names."""
    variants = {name: entry for name, entry in settings.variants.items() if entry.method == "latent"}
    layers = {f"variants.{name}": entry.model_dump() for name, entry in variants.items()}
    for corpus, entry in settings.corpora.items():
        key = f"corpora.{corpus}.latent"
        layers[key] = values = entry.latent or {}
        if "contrastive" in values.get("autoencoder", {}) or "kind" in values.get("classifier", {}):
            raise RestyleError(f"{where}: {key} sets contrastive or kind, which are a variant's switches. Remove it.")
        if "autoencoder" not in values and variants.keys() & settings.grid.corpora.get(corpus, []):
            raise RestyleError(f"{where}: missing key {key}.autoencoder. Write {{}} to change nothing.")
    for key, values in layers.items():
        if "retrieval" in values:
            raise RestyleError(f"{where}: {key}.retrieval cannot be set there. Set latent.retrieval.")
