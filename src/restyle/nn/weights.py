"""A network's weights in its model folder."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from restyle.store.model_folder import WEIGHTS, reading


def save_weights(network: nn.Module, folder: Path) -> None:
    """Write `weights.safetensors` into a draft model folder."""
    tensors = {name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}
    (folder / "weights.safetensors").write_bytes(save(tensors))


def load_weights(network: nn.Module, folder: Path) -> None:
    """Fill `network` from the folder, and put it in evaluation mode."""
    with reading(folder, SafetensorError, RuntimeError, file=WEIGHTS):
        network.load_state_dict(load_file(folder / "weights.safetensors"))
    network.eval()
