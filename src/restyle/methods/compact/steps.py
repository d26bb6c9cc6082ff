"""The step from a teacher's pairs to a model folder, whose weights are rounded so that they compress."""

import math
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from ctranslate2.converters.transformers import BartLoader
from ctranslate2.specs.model_spec import visit_spec
from numpy.typing import NDArray
from tokenizers import Tokenizer

from restyle.core.errors import RestyleError
from restyle.core.model_folder import create_model_folder
from restyle.data.corpus import load_pairs, with_opposites
from restyle.methods.compact.engine import END, FILES, WEIGHTS
from restyle.methods.compact.model import KIND, Description
from restyle.methods.compact.settings import CompactSettings
from restyle.methods.compact.training import CompactNetwork, encode, examples_of, prepare, train
from restyle.methods.run import Run

_NEVER_WRITTEN = -100.0
"""The bias of the labels, which are further tokens of the output layer."""
_GZIP = 31


def rounded(weights: NDArray[np.float32], levels: float) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Quantise the weights to integers, and return for each row what to divide them by.

    Plain int8 spreads a row over all 255 values. With a few values to a standard deviation, most integers are small,
    so Huffman coding stores them in about `log2(4.13 * levels)` bits, and no large weight is clipped.
    """
    steps = np.maximum.reduce([weights.std(1) / levels, np.abs(weights).max(1) / 127, np.full(len(weights), 1e-8)])
    return np.rint(weights / steps[:, None]).astype(np.int8), (1 / steps).astype(np.float32)


@torch.no_grad()
def export(network: CompactNetwork, tokenizer: Tokenizer, levels: float, folder: Path) -> None:
    bart, head, words = network.cpu().bart, network.head.weight, tokenizer.get_vocab_size()
    spec, table = BartLoader().get_model_spec(bart), torch.cat([bart.lm_head.weight, head])
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = spec.decoder.projection.weight = table
    spec.decoder.projection.bias = torch.tensor([0.0] * words + [_NEVER_WRITTEN] * len(head))
    tokens = [*map(tokenizer.id_to_token, range(words)), *(f"<label {number}>" for number in range(len(head)))]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.decoder_start_token = END

    def round_weights(layer: Any, name: str, value: Any) -> None:
        if name.endswith("/weight") and hasattr(layer, "weight_scale"):
            layer.weight, layer.weight_scale = rounded(value.detach().numpy(), levels)

    visit_spec(spec, round_weights)
    spec.validate()
    spec.optimize()
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    with TemporaryDirectory() as scratch:
        spec.save(scratch)
        packer = zlib.compressobj(wbits=_GZIP, memLevel=9, strategy=zlib.Z_HUFFMAN_ONLY)
        (folder / WEIGHTS).write_bytes(packer.compress(Path(scratch, "model.bin").read_bytes()) + packer.flush())
        for name in FILES:
            (folder / name).write_bytes(Path(scratch, name).read_bytes())


def train_compact(run: Run) -> None:
    settings, info = run.settings(CompactSettings), run.text.info
    pairs = [pair for pair in dict.fromkeys(load_pairs(run.path("{pairs}"))) if pair.source != pair.target]
    if not (examples := list(examples_of(with_opposites(pairs)))):
        raise RestyleError("The teacher changed no sentence, so there is nothing to learn. Give it pairs.")
    network, tokenizer = prepare(examples, len(info.styles), settings, run.seed, run.device)
    session = run.session(run.name, settings.train, math.inf, 0.9)  # `train` limits the epochs.
    run.save_curve(run.name, train(network, encode(examples, info.styles, tokenizer), settings, run.seed, session))
    description = Description(corpus=info, labels=info.styles, decoding=settings.decoding)
    with create_model_folder(run.model, KIND, description) as draft:
        export(network, tokenizer, settings.size.levels, draft)
