"""Opening a trained model of any method, for the stages that only need its outputs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

from restyle.methods.edit import model as edit
from restyle.methods.edit import teacher
from restyle.methods.edit.workers import transfer_all
from restyle.methods.latent import model as latent
from restyle.methods.nar.model import NarModel
from restyle.methods.nar.settings import InferenceSettings
from restyle.store.corpus import CorpusInfo
from restyle.store.model_folder import model_kind

Transfer = Callable[[list[str], str], list[str]]


class OpenModel(NamedTuple):
    transfer: Transfer
    """From texts and a style, to outputs in the corpus's own tokens."""
    passes: Callable[[str], int] | None
    """How many runs of a decoder, one after another, an output took. None for the search and the latent models."""


def open_model(
    path: Path,
    corpus: CorpusInfo,
    device: torch.device,
    *,
    sample: bool = False,
    inference: InferenceSettings | None = None,
) -> OpenModel:
    def as_tokens(transfer: Transfer) -> Transfer:
        return lambda texts, to: [corpus.tokenizer.normalize(output) for output in transfer(texts, to)]

    match model_kind(path):
        case edit.KIND:
            return OpenModel(as_tokens(edit.load_editor(path).transfer), lambda _: 1)
        case teacher.KIND:
            return OpenModel(as_tokens(partial(transfer_all, path, corpus)), None)
        case latent.KIND:
            return OpenModel(latent.LatentModel.load(path, device).transfer, lambda output: len(output.split()) + 1)
        case _:
            model = NarModel.load(path, device)
            model.decode_with(inference or InferenceSettings())
            return OpenModel(partial(model.transfer, sample=sample), model.passes)
