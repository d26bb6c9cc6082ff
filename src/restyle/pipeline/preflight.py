"""What would stop the grid on this machine, found before it starts. A check returns what it saw, or raises."""

import ctypes
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryFile

from restyle.core.errors import RestyleError
from restyle.pipeline.graph import all_steps
from restyle.pipeline.scheduling import make_schedule, stale_stages
from restyle.pipeline.schema import PipelineSettings

_CORPUS_GB, _MODEL_GB, _FINE_TUNED_GB = 2, 0.1, 2
"""Estimates, with the copy in DVC's cache."""
_FINE_TUNING = "seq2seq"
_CUBLAS = "libcublas.so.12"
"""CTranslate2 loads it at its first product on a GPU, whichever CUDA torch was built for."""
_FETCH = "Run `snakemake --cores 1 downloads` where there is internet."


def check_device(settings: PipelineSettings) -> str:
    import torch

    from restyle.nn.devices import choose_device, describe_device, half_precision

    device = choose_device(settings.runtime, needs_gpu=settings.grid.needs_gpu)
    try:
        states = torch.ones(2, 2, 8, 8, device=device, requires_grad=True)
        with half_precision(device):
            mixed = torch.nn.functional.scaled_dot_product_attention(states, states, states) @ states
        mixed.sum().backward()
        mixed.sum().item()
    except RuntimeError as error:
        raise RestyleError(f"torch cannot compute on {device}: {' '.join(str(error).split()):.200}") from None
    if device.type == "cuda" and sys.platform == "linux" and _FINE_TUNING in _models(settings).values():
        try:
            ctypes.CDLL(_CUBLAS)
        except OSError:
            raise RestyleError(
                f"The method {_FINE_TUNING} needs {_CUBLAS} on a GPU. Run `pip install nvidia-cublas-cu12`, and add "
                "its folder nvidia/cublas/lib to LD_LIBRARY_PATH, or load a CUDA 12 module."
            ) from None
    return describe_device(device)


def _models(settings: PipelineSettings) -> dict[Path, str]:
    """Return the folder of each model that the grid trains, with its method."""
    groups = {step.jobs for step in all_steps() if "{model}" in step.writes}
    return {
        Path(job["dir"], "models", f"{job['variant']}-s{job['seed']}"): settings.variants[job["variant"]].method
        for group in groups
        for job in settings.jobs.get(group, {}).values()
    }


def check_disk(settings: PipelineSettings, gigabytes: float | None = None) -> str:
    """Check that the disk has room. `gigabytes` replaces the estimate for what is not built yet."""
    if gigabytes is None:
        corpora = (Path("data", settings.profile, corpus, "text") for corpus in settings.active_corpora())
        methods = (method for folder, method in _models(settings).items() if not folder.exists())
        gigabytes = sum(_CORPUS_GB for text in corpora if not text.exists())
        gigabytes += sum(_FINE_TUNED_GB if method == _FINE_TUNING else _MODEL_GB for method in methods)
    folder = Path("data" if Path("data").exists() else ".").resolve()
    try:
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise RestyleError(f"Cannot write in {folder}: {error.strerror}.") from None
    free = shutil.disk_usage(folder).free / 1e9
    found = f"{free:.1f} GB are free in {folder}, and the grid needs about {gigabytes:.1f} more."
    if free < gigabytes:
        raise RestyleError(f"{found} Make room, or give your own figure as --gigabytes.")
    return found


def check_data(settings: PipelineSettings) -> str:
    stages = make_schedule()
    stale = stale_stages(stages)
    if waiting := [stage for stage, step in stages.steps.items() if step.needs.downloads and stage in stale]:
        raise RestyleError(f"These have yet to run: {', '.join(waiting)}. {_FETCH}")
    left_out = [corpus for corpus in settings.grid.corpora if corpus not in settings.active_corpora()]
    notes = (f" {corpus} is left out, since its data.folder is null." for corpus in left_out)
    return f"Everything is fetched for {', '.join(settings.active_corpora())}.{''.join(notes)}"


def check_models(settings: PipelineSettings) -> str:
    from restyle.nn.hub import is_fetched
    from restyle.pipeline.models import wanted_models

    wanted = wanted_models(settings)
    if missing := [model.model for model in wanted if not is_fetched(model)]:
        raise RestyleError(f"The Hugging Face cache lacks {', '.join(missing)}. {_FETCH}")
    return f"The Hugging Face cache has the {len(wanted)} that the grid needs."


CHECKS: dict[str, Callable[[PipelineSettings], str]] = {
    "device": check_device,
    "disk": check_disk,
    "data": check_data,
    "models": check_models,
}
