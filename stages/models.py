"""Opening a trained model of any method, for the stages that only need its outputs."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from restyle.methods.edit import model as edit
from restyle.methods.edit import teacher
from restyle.methods.edit.workers import transfer_all
from restyle.methods.nar.model import NarModel
from restyle.store.corpus import CorpusInfo
from restyle.store.model_folder import model_kind


def open_model(
    path: Path, corpus: CorpusInfo, device: torch.device, *, sample: bool = False
) -> Callable[[list[str], str], list[str]]:
    """`transfer(texts, to)`, with outputs in the corpus's own tokens."""
    transfer: Callable[[list[str], str], list[str]]
    match model_kind(path):
        case edit.KIND:
            transfer = edit.load_editor(path).transfer
        case teacher.KIND:
            transfer = partial(transfer_all, path, corpus)
        case _:
            return partial(NarModel.load(path, device).transfer, sample=sample)
    return lambda texts, to: [corpus.tokenizer.normalize(output) for output in transfer(texts, to)]
