"""Runs one job for DVC: `stage.py MODULE:FUNCTION --KEY VALUE...`, with the job's values from params.yaml."""

import gc
import hashlib
import json
import os
import re
import shutil
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from restyle.core.errors import RestyleError, exit_on_error, naming_network_failures
from restyle.core.params import Params, read_yaml
from restyle.core.storage import write_lines
from restyle.core.terminal import tell
from restyle.methods.run import ResumableWork, Run
from restyle.nn.settings import RuntimeSettings

if TYPE_CHECKING:
    import torch


class Stage(Run):
    """A run under DVC, whose checkpoints are named by all that decides its result."""

    _checkpoint: Path | None = None

    def scores(self, corpus: str, group: str) -> Path:
        return Path("data", self.params.value("profile"), "_scores", corpus, f"{group}.json")

    @property
    def ratings(self) -> Path:
        """The downloads of the job's rated set."""
        return Path("data", self.params.value("profile"), "_ratings", self.values["rated"])

    @cached_property
    def device(self) -> "torch.device":
        """The device for this job. Snakemake sets RESTYLE_CPU_JOB for a job that reserved no GPU."""
        from restyle.nn.devices import choose_device, describe_device

        runtime = self.params.section(RuntimeSettings, "runtime")
        needs_gpu = bool(self.params.section_or_empty("grid.needs_gpu"))
        if os.environ.get("RESTYLE_CPU_JOB"):
            return choose_device(runtime.model_copy(update={"device": "cpu"}))
        device = choose_device(runtime, needs_gpu=needs_gpu)
        if device.type == "cuda" or os.environ.get("CUDA_VISIBLE_DEVICES") or shutil.which("nvidia-smi"):
            tell(describe_device(device))
        return device

    @cached_property
    def _definition(self) -> dict[str, Any]:
        stage = read_yaml(Path("dvc.yaml"))["stages"][os.environ["DVC_STAGE"].partition("@")[0]]
        return stage.get("do", stage)

    def _paths(self, key: str) -> list[Path]:
        def value(name: re.Match[str]) -> str:
            return str(self.values[name[2]] if name[1] else self.params.section_or_empty(name[2]) or name[0])

        paths = (entry if isinstance(entry, str) else next(iter(entry)) for entry in self._definition.get(key, []))
        return [Path(re.sub(r"\$\{(item\.)?([\w.]+)\}", value, path)) for path in paths]

    def _digest(self, values: Any, inputs: list[Path]) -> str:
        """Return a digest of the values, the input files and the stage's code."""
        digest = hashlib.sha256(json.dumps(values, sort_keys=True).encode())
        for path in [*(path for path in self._paths("deps") if path.parts[0] in ("src", "stages")), *inputs]:
            for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
                if file.is_file() and "__pycache__" not in file.parts:
                    digest.update(hashlib.sha256(file.read_bytes()).digest())
        return digest.hexdigest()[:20]

    def checkpoint(self, label: str) -> Path:
        """Return a path that only a run with these arguments, parameters read so far, inputs and code would choose."""
        self._checkpoint = Path(
            "data/_checkpoints", f"{self._digest([sys.argv, self.params.used], self._paths('deps'))}.pt"
        )
        return self._checkpoint

    def shared_checkpoint(self, values: Any, inputs: list[Path]) -> Path:
        return Path("data/_cache/starts", f"{self._digest(values, inputs)}.pt")

    def execute(self, function: Callable[["Stage"], None]) -> None:
        """Run the stage, and fail if its parameters change meanwhile, or DVC would record them against this result."""
        function(self)
        now = Params.load()
        for key, value in self.params.used.items():
            if now.value(key) != value:
                raise RestyleError(f"params.yaml: {key} changed while this stage ran. Run the pipeline again.")
        if self.variant and (code := self.folder / "code" / self.name) in self._paths("outs"):
            write_lines(code, [self._digest(None, [])])
        if self._checkpoint:
            self._checkpoint.unlink(missing_ok=True)
        if saved := ResumableWork(self._checkpoint).folder:
            shutil.rmtree(saved, ignore_errors=True)


if __name__ == "__main__":
    with exit_on_error(), naming_network_failures():
        gc.disable()  # What the imports make is never garbage, and going through it takes a stage about a second.
        step = resolve_name(sys.argv[1])
        gc.freeze()
        gc.enable()
        own = {key.removeprefix("--"): value for key, value in zip(sys.argv[2::2], sys.argv[3::2], strict=True)}
        Stage(Params.load(), own).execute(step)
