"""A pretrained BART, cut down to under 50 MB and taught from pairs."""

from collections.abc import Iterator
from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.core.model_folder import read_description
from restyle.methods.compact.model import KIND, Description
from restyle.methods.compact.settings import CompactSettings
from restyle.methods.method import Job, Method, ModelRequest, Plot, Step
from restyle.methods.rewriter import Rewriter

TRAIN = Step(
    "train_compact",
    "restyle.methods.compact.steps:train_compact",
    reads=["{dir}/text", "{pairs}"],
    plots=[Plot()],
    needs={"gpu": "whole", "mem_mb": 4000},
    loop="{variant}",
)


def plan(request: ModelRequest) -> Iterator[Job]:
    jobs, pairs = request.pairs("")
    if not jobs:
        raise RestyleError(f"{request.params.where}: variants.{request.variant} needs a teacher: a variant, or a file.")
    yield from (*jobs, request.job(TRAIN, **pairs))


def load(path: Path, device: str) -> Rewriter:
    from restyle.methods.checked_generator import CheckedGenerator
    from restyle.methods.compact.engine import CompactEngine

    description = read_description(path, KIND, Description)
    return CheckedGenerator(CompactEngine(path, description.labels, device), description.decoding).rewriter(
        description.corpus
    )


COMPACT = Method(
    CompactSettings, [TRAIN], load, plan, describe=lambda settings: ([settings.train.steps], "O(T)"), on_gpu=True
)
