"""The schema of the whole of params.yaml, put together from the schemas beside the code."""

from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, create_model

from restyle.core.errors import RestyleError
from restyle.core.params import Name, Params, Schema, Seed, overlay, parse
from restyle.data.corpora.settings import Data, GyafcData
from restyle.methods import METHODS, method_named
from restyle.metrics.settings import (
    FastTextSettings,
    GruSettings,
    NgramSettings,
    OutsideClassifier,
    VectorSettings,
    YardstickSettings,
)
from restyle.nn.settings import ClassifierSettings, PretrainedModel, RuntimeSettings
from restyle.pipeline.planning import plan


def _with_sections(schemas: dict[str, Any]) -> Any:
    fields: dict[str, Any] = {key: (schema, None) for key, schema in schemas.items()}
    return create_model("Sections", __base__=Schema, **fields)


_CorpusSections: Any = _with_sections(dict.fromkeys(METHODS, dict[str, Any] | None))
_MethodSections: Any = _with_sections(
    {name: method_named(name).settings for name in METHODS}
    | {key: schema for name in METHODS for key, schema in method_named(name).sections.items()}
)


class Grid(Schema):
    seeds: Annotated[list[Seed], Field(min_length=1)]
    corpora: Annotated[dict[Name, list[Name]], Field(min_length=1)]
    """The variants to train on each corpus."""
    needs_gpu: bool = False
    """Stop where `runtime.device: auto` would fall back to the CPU."""
    agreement: bool = True
    """Check the columns against people's ratings, where the grid has a corpus for that."""


class CorpusEntry(_CorpusSections):
    data: Data
    outside: OutsideClassifier | None


class Variant(BaseModel):
    """The other keys are switches, which the method's own schema checks."""

    model_config = ConfigDict(extra="allow", frozen=True)
    method: str
    teacher: str | None = None
    """For a variant that learns from pairs: another variant, or a file of pairs. None is its method's default."""
    corpora: dict[Name, dict[str, Any]] = {}
    """The variant's switches for just one corpus."""


class JudgeSections(Schema):
    textcnn: ClassifierSettings
    fasttext: FastTextSettings
    gru: GruSettings
    ngram: NgramSettings
    vectors: VectorSettings


class PretrainedSections(Schema):
    similarity: PretrainedModel | None
    fluency: PretrainedModel | None


class PipelineSettings(_MethodSections):
    profile: Name
    grid: Grid
    runtime: RuntimeSettings
    corpora: dict[Name, CorpusEntry]
    variants: dict[Name, Variant]
    guide: ClassifierSettings
    selector: ClassifierSettings
    judges: JudgeSections
    pretrained: PretrainedSections
    yardsticks: YardstickSettings
    jobs: dict[str, Any]

    @cached_property
    def params(self) -> Params:
        return Params(self.model_dump())

    def group(self, variant: str) -> str:
        """Return the group of jobs that trains a variant."""
        return [job.step.jobs for job in plan(self.params, variant, 0) if "{model}" in job.step.writes][-1]

    def autoencoder(self, variant: str) -> tuple[str, bool]:
        """Return the variant that trains a latent variant's auto-encoder, and whether that is contrastive."""
        job = plan(self.params, variant, 0)[-2]
        return job.values["variant"], job.step.name == "autoencoder_cl"

    def active_corpora(self) -> dict[str, list[str]]:
        """Return the grid, less a GYAFC corpus that the user does not have."""
        return {
            corpus: variants
            for corpus, variants in self.grid.corpora.items()
            if not (isinstance(data := self.corpora[corpus].data, GyafcData) and data.folder is None)
        }


def validate(values: Any, where: str = "params.yaml") -> PipelineSettings:
    """Check every section, every variant as it would be trained, and the names that sections use for each other."""
    settings, params = parse(PipelineSettings, values, where), Params(values, where)

    def require_distinct(items: list[Any], key: str) -> None:
        if len(set(items)) < len(items):
            raise RestyleError(f"{where}: {key} lists an entry twice. Remove one.")

    for name, variant in settings.variants.items():
        params.require_known("method", variant.method, METHODS, f"variants.{name}.method")
        params.variant(method_named(variant.method).settings, name)
        for corpus in variant.corpora:
            params.require_known("corpus", corpus, settings.corpora, f"variants.{name}.corpora")
    for name in dict.fromkeys(variant.method for variant in settings.variants.values()):
        (method := method_named(name)).check(params)
        for key in (f"corpora.{corpus}.{name}" for corpus in settings.corpora):
            parse(method.settings, overlay(params.section_or_empty(name), params.section_or_empty(key)), where, key)
    for name in settings.variants:
        plan(params, name, 0)
    require_distinct(settings.grid.seeds, "grid.seeds")
    for corpus, names in settings.grid.corpora.items():
        params.require_known("corpus", corpus, settings.corpora, "grid.corpora")
        require_distinct(names, f"grid.corpora.{corpus}")
        for name in names:
            params.require_known("variant", name, settings.variants, f"grid.corpora.{corpus}")
            for job in plan(params, name, 0, corpus):  # DVC stops at a key that a stage names and the file lacks.
                for key in job.step.params:
                    params.value(key.format(corpus=corpus, **job.values))
    if not settings.active_corpora():
        raise RestyleError(f"{where}: grid.corpora has only GYAFC, and its data.folder is null. Set it to your copy.")
    seeds = [settings.guide.seed, settings.selector.seed, settings.judges.textcnn.seed]
    if len(set(seeds)) < len(seeds):
        raise RestyleError(
            f"{where}: guide.seed, selector.seed and judges.textcnn.seed must differ, to train them apart."
        )
    return settings
