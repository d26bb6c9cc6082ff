"""Ma and Li's method. A variant with distillation waits for its teacher, and `redecode` copies another's weights."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from restyle.core.errors import RestyleError
from restyle.core.model_folder import read_description, reporting_damage
from restyle.core.params import Params
from restyle.core.storage import read_json, whole_folder, write_json
from restyle.methods.method import GUIDE, LOADING, SELECTOR, Job, Method, ModelRequest, Plot, Step
from restyle.methods.nar.base import GRAPH, KIND, Description, TextModel
from restyle.methods.nar.settings import RESCORER, DistillSettings, InferenceSettings, NarSettings, RedecodeSettings
from restyle.methods.rewriter import Rewriter, aligned
from restyle.methods.run import Run

DISTILLED = "{dir}/distilled/s{seed}"
TRAIN = Step(
    "train",
    "restyle.methods.nar.training:train_variant",
    reads=["{dir}/text", "{dir}/guide", "{dir}/selector"],
    plots=[Plot()],
    needs={"gpu": "whole"},
    group="nar",
    loop="{variant}",
)
DISTILL = Step(
    "distill",
    "restyle.training.teachers:distill",
    reads=["{dir}/text", "{dir}/models/${distill.teacher}-s{seed}", LOADING.format(variant="${distill.teacher}")],
    writes=[DISTILLED],
    settings=(),
    params=["distill"],
    needs={"gpu": "shared"},
    share=0.25,
)
TRAIN_KD = replace(
    TRAIN, name="train_kd", reads=[*TRAIN.reads, "{pairs}"], group="nar_kd", defaults={"pairs": DISTILLED}
)
REDECODING = Step(
    "redecode",
    "restyle.methods.nar.method:redecode",
    reads=["{dir}/models/{weights}-s{seed}"],
)
RESCORING = replace(REDECODING, name="rescore", reads=[*REDECODING.reads, "{dir}/models/{rescorer}-s{seed}"])


def plan(request: ModelRequest) -> Iterator[Job]:
    yield from (Job(GUIDE, {}), Job(SELECTOR, {}))
    if not request.settings.distillation:
        yield request.job(TRAIN)
        return
    jobs, pairs = request.pairs(teacher := request.params.value("distill.teacher"))
    yield from jobs or [*request.jobs_of(teacher), Job(DISTILL, {"seed": request.seed})]
    yield request.job(TRAIN_KD, **pairs)


def plan_redecoding(request: ModelRequest) -> Iterator[Job]:
    params, weights = request.params, request.settings.weights
    params.require_known("nar variant", weights, params.variants_of("nar"), f"variants.{request.variant}.weights")
    yield from request.jobs_of(weights)
    if not (rescorer := request.settings.rescorer):
        yield request.job(REDECODING, weights=weights)
        return
    key = f"variants.{request.variant}.rescorer"
    params.require_known("nar variant", rescorer, params.variants_of("nar"), key)
    ours, theirs = (params.variant(NarSettings, name, request.corpus) for name in (weights, rescorer))
    if ours.autoregressive or not theirs.autoregressive or ours.vocabulary != theirs.vocabulary:
        raise RestyleError(
            f"{params.where}: {key} must be autoregressive and its weights must not be, with the same vocabulary."
        )
    yield from request.jobs_of(rescorer)
    yield request.job(RESCORING, weights=weights, rescorer=rescorer)


def check(params: Params) -> None:
    for corpus, entry in params.value("corpora").items():
        for switch in {"distillation", "contrastive", "iterative"} & set(entry.get("nar") or {}):
            raise RestyleError(f"{params.where}: corpora.{corpus}.nar.{switch} is a variant's switch. Remove it.")
    ours = {name: params.variant(NarSettings, name) for name in params.variants_of("nar")}
    teachers = [name for name in params.value("variants") if name not in ours or not ours[name].distillation]
    distill = params.section(DistillSettings, "distill")
    params.require_known("teacher", distill.teacher, teachers, "distill.teacher")
    if distill.targets == "sampled" and not (distill.teacher in ours and ours[distill.teacher].autoregressive):
        raise RestyleError(
            f"{params.where}: distill.targets is sampled, which needs an autoregressive distill.teacher."
        )


def describe(settings: NarSettings) -> tuple[list[int], str]:
    return [settings.train.steps], "O(T)" if settings.autoregressive else "O(K)" if settings.iterative else "O(1)"


def unread(settings: NarSettings) -> list[str]:
    keys = [] if settings.iterative else ["remask", "decoding.iterations"]
    keys += [] if settings.contrastive else ["contrast.margin", "contrast.score", "contrast.anchor_weight"]
    parallel = ["contrast.share", "decoding.length_score", "decoding.length_cost"]
    return keys + (parallel if settings.autoregressive else ["decoding.extra_tokens"])


def open_model(path: Path, device: str) -> TextModel:
    """Use the folder's exported network where there is one, unless a GPU or a rescorer needs torch."""
    if device == "cpu" and (path / GRAPH).exists() and not read_description(path, KIND, Description).rescored:
        from restyle.methods.nar.exported import ExportedNar

        return ExportedNar(path)
    import torch

    from restyle.methods.nar.model import NarModel

    return NarModel.load(path, torch.device(device))


def load(path: Path, device: str) -> Rewriter:
    model, sampling = open_model(path, device), {"sample": False}

    def configure(options: Mapping[str, Any]) -> None:
        sampling["sample"] = options.get("sample", False)
        model.decode_with(InferenceSettings(**{key: options[key] for key in options.keys() - {"sample"}}))

    def write(texts: list[str], to: str) -> list[str]:
        return model.transfer(texts, to, **sampling)

    corpus = model.corpus
    return Rewriter(
        corpus, lambda texts, to, _: aligned(texts, write(texts, to), corpus), False, write, model.passes, configure
    )


_SECTIONS: dict[str, Any] = {"inference": InferenceSettings, "distill": DistillSettings}
NAR = Method(
    NarSettings, [TRAIN, DISTILL, TRAIN_KD], load, plan, check, _SECTIONS, describe, on_gpu=True, unread=unread
)
REDECODE = Method(RedecodeSettings, [REDECODING, RESCORING], load, plan_redecoding, on_gpu=True)


def copy_with_decoding(
    source: Path, destination: Path, inference: InferenceSettings, rescorer: Path | None = None
) -> None:
    changes = inference.model_dump(include=set(InferenceSettings.model_fields), exclude_none=True)
    with whole_folder(destination) as draft, reporting_damage(source, KeyError):
        shutil.copytree(source, draft, dirs_exist_ok=True)
        description = read_json(draft / "model.json")
        description["settings"]["decoding"] |= changes
        if rescorer:
            shutil.copytree(rescorer, draft / RESCORER)
            description["rescored"] = True
        write_json(draft / "model.json", description)


def redecode(run: Run) -> None:
    settings = run.settings(RedecodeSettings)
    rescorer = run.path("{dir}/models/{rescorer}-s{seed}") if settings.rescorer else None
    copy_with_decoding(run.path("{dir}/models/{weights}-s{seed}"), run.model, settings, rescorer)
