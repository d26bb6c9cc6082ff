"""What the stages that use torch share."""

from pathlib import Path

import torch

from restyle.nn.devices import choose_device
from restyle.nn.loop import Session
from restyle.nn.settings import RuntimeSettings
from stage import Stage


def device(stage: Stage) -> torch.device:
    return choose_device(stage.params.section(RuntimeSettings, "runtime"))


def session(stage: Stage, output: Path, inputs: list[Path]) -> Session:
    """Call this after reading the settings, which go into the checkpoint's name."""
    runtime = stage.params.section(RuntimeSettings, "runtime")
    device, checkpoint = choose_device(runtime), stage.checkpoint(inputs)
    return Session(device, checkpoint, runtime.checkpoint_seconds, output.name, cuda_graphs=runtime.cuda_graphs)
