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
from restyle.core.terminal import tell
from restyle.core.upgrading import read_params
from restyle.methods.method import FINGERPRINTS
from restyle.methods.run import ResumableWork, Run
from restyle.nn.settings import RuntimeSettings

if TYPE_CHECKING:
    import torch


class Stage(Run):
    """A run under DVC, whose checkpoints are named by all that decides its result."""

    _checkpoint: Path | None = None

    def scores(self, name: str) -> Path:
        """Return the path of one of the files of scores that this corpus has."""
        return Path("data", self.params.value("profile"), "_scores", self.corpus, name)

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
        """The stage's entry in dvc.yaml. It is empty for a stage of another DVC project, such as the published one."""
        stage = read_yaml(Path("dvc.yaml"))["stages"].get(os.environ["DVC_STAGE"].partition("@")[0], {})
        return stage.get("do", stage)

    def _listed(self, key: str) -> list[str]:
        """Return the paths or keys that dvc.yaml lists for this job."""

        def value(name: re.Match[str]) -> str:
            return str(self.values[name[2]] if name[1] else self.params.section_or_empty(name[2]) or name[0])

        entries = (entry for entry in self._definition.get(key, []) if isinstance(entry, str))
        return [re.sub(r"\$\{(item\.)?([\w.]+)\}", value, entry) for entry in entries]

    def _parameters(self, params: Params) -> dict[str, Any]:
        return {key: params.value(key) for key in self._listed("params")}

    def checkpoint(self, label: str) -> Path:
        """Return a path that only a run with these arguments, parameters, inputs and code would choose."""
        digest = _digest([sys.argv, self._parameters(self.params)], list(map(Path, self._listed("deps"))))
        self._checkpoint = Path("data/_checkpoints", f"{digest}.pt")
        return self._checkpoint

    def shared_checkpoint(self, values: Any, inputs: list[Path]) -> Path:
        code = [Path(path) for path in self._listed("deps") if path.startswith(f"{FINGERPRINTS}/code/")]
        return Path("data/_cache/starts", f"{_digest(values, [*code, *inputs])}.pt")

    def execute(self, function: Callable[["Stage"], None]) -> None:
        """Run the stage. Fail if its code or parameters have changed, or DVC would record others than it used."""
        self._check_fingerprints()
        function(self)
        now = self._parameters(Params.load()) if (used := self._parameters(self.params)) else {}
        if changed := [key for key in used if now[key] != used[key]]:
            raise RestyleError(f"params.yaml: {changed[0]} changed while this stage ran. Run the pipeline again.")
        if self._checkpoint:
            self._checkpoint.unlink(missing_ok=True)
        if saved := ResumableWork(self._checkpoint).folder:
            shutil.rmtree(saved, ignore_errors=True)

    def _check_fingerprints(self) -> None:
        """Make them again only if a file was saved since they were made, which takes a few seconds."""
        own = [Path(path) for path in self._listed("deps") if path.startswith(FINGERPRINTS)]
        sources = [*Path().glob("*.yaml"), *Path("src").rglob("*.py"), *Path("stages").glob("*.py")]
        if own and max(file.stat().st_mtime for file in sources) > min(file.stat().st_mtime for file in own):
            from restyle.pipeline.fingerprints import require_current

            require_current(own)


def _digest(values: Any, inputs: list[Path]) -> str:
    digest = hashlib.sha256(json.dumps(values, sort_keys=True).encode())
    for path in inputs:
        for file in filter(Path.is_file, sorted(path.rglob("*")) if path.is_dir() else [path]):
            digest.update(hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()[:20]


if __name__ == "__main__":
    with exit_on_error(), naming_network_failures():
        gc.disable()  # What the imports make is never garbage, and going through it takes a stage about a second.
        step = resolve_name(sys.argv[1])
        gc.freeze()
        gc.enable()
        own = {key.removeprefix("--"): value for key, value in zip(sys.argv[2::2], sys.argv[3::2], strict=True)}
        Stage(Params(read_params()), own).execute(step)
