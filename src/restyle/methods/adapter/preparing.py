"""Making an adapter's network ready to run, once, in the user's cache."""

import hashlib
from pathlib import Path

from safetensors import SafetensorError

from restyle.core.model_folder import reporting_damage
from restyle.core.storage import cache_folder, whole_folder
from restyle.core.terminal import tell
from restyle.methods.adapter.weights import ADAPTER, read_adapter
from restyle.nn.settings import PretrainedModel

NETWORK = "network"
"""A trained model has its network in this folder of its own, so it needs neither a download nor the cache."""
ENCODER, DECODER, WEIGHTS = "encoder.onnx", "decoder.onnx", "weights.bin"


def prepared(folder: Path, base: PretrainedModel) -> Path:
    """Return where the network of the model in `folder` is kept. The first call downloads its base, and merges them."""
    with reporting_damage(folder, file=ADAPTER):
        digest = hashlib.sha256(f"{base.model}@{base.revision}".encode() + (folder / ADAPTER).read_bytes())
    if not (network := cache_folder() / "graphs" / digest.hexdigest()[:16]).is_dir():
        from restyle.methods.adapter.merging import merge
        from restyle.nn.hub import locate

        with reporting_damage(folder, SafetensorError, KeyError, file=ADAPTER):
            adapter = read_adapter(folder / ADAPTER)
        advice = (
            f"Without a network, run `restyle download` on another machine, and copy the folder that it prints to "
            f"{network}. `--model fast` needs no download."
        )
        weights = locate(base, advice, announced=True)
        tell("Preparing the model, which is done only once.")
        with whole_folder(network) as draft:
            merge(weights, adapter, draft)
    return network
