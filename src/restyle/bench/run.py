"""One run of the benchmark."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from restyle.bench.engines import nar_copy
from restyle.bench.plan import BenchmarkPlan
from restyle.bench.processes import (
    MissingLibraryError,
    describe_hardware,
    run_job,
    seconds_to_first_output,
    time_large_file,
)
from restyle.bench.systems import (
    GENERATORS,
    NAR_COPIES,
    NOT_OURS,
    PEERS,
    REMOTE_KIND,
    System,
    conversion,
    size_on_disk,
)
from restyle.bench.timing import summary
from restyle.core.errors import RestyleError
from restyle.core.model_folder import folder_digest
from restyle.core.terminal import tell
from restyle.methods.llm.connection import PREFIX, Connection

FORMAT = 1
_MEMORY_SENTENCES, _COLD_STARTS, _GENERATED = 64, 5, 200
_COLD_SHARE, _SCALING_SHARE, _COPIES_SHARE, _FILE_SHARE, _LEAST_TIMING_SHARE = 0.1, 0.1, 0.02, 0.25, 0.4
"""These are shares of the whole run. If starting processes takes most of it, the run ends late."""


def run_benchmark(
    plan: BenchmarkPlan, seconds: float, threads: Sequence[int] = (1, 2), device: str = "auto"
) -> dict[str, Any]:
    """Measure what docs/performance.md describes. `device` is cpu, cuda or, for both where it can, auto."""
    start, gpu = monotonic(), None
    if device != "cpu":
        with suppress(MissingLibraryError):
            gpu = run_job("gpu", {})["gpu"]
    if device == "cuda" and not gpu:
        raise RestyleError("--device is cuda, but torch is not installed or finds no GPU. Leave the option out.")
    settings = [("cpu", count) for count in sorted(set(threads)) if device != "cuda"] + [("cuda", 1)] * bool(gpu)

    with TemporaryDirectory() as scratch:
        run = _Run(plan, Path(scratch))
        run.gather(cpu=device != "cuda")
        for where in dict(settings):
            run.start_cold(where, seconds * _COLD_SHARE / len(dict(settings)))
        scaling = run.scale(seconds * _SCALING_SHARE) if run.ready.get("cpu") else []
        copies = run.copies(seconds * _COPIES_SHARE)
        rows, settings = [], [setting for setting in settings if run.ready[setting[0]]]
        for done, (where, count) in enumerate(settings):
            left = (start + seconds * (1 - _FILE_SHARE) - monotonic()) / (len(settings) - done)
            share = max(left, seconds * _LEAST_TIMING_SHARE / len(settings))
            rows += run.time(where, count, share, lengths=where == "cuda" or count == min(threads))
        large_file = run.large_file(rows, seconds * _FILE_SHARE)
    if not rows:
        reasons = "; ".join(f"{name} {reason}" for name, reason in run.skipped.items())
        raise RestyleError(f"Nothing could be measured: {reasons}.")
    return {
        "format": FORMAT,
        "corpus": plan.corpus,
        "hardware": describe_hardware(gpu),
        "text": {"origin": plan.workload.origin, "sentences": len(plan.workload.singles) + len(plan.workload.bulk)},
        "to": plan.to,
        "seconds": round(monotonic() - start, 1),
        "models": {each.name: folder_digest(Path(each.folder)) for each in (*plan.systems, *plan.derived.values())},
        "systems": rows,
        "scaling": scaling,
        "large_file": large_file,
        "copies": copies,
        "skipped": [{"system": name, "reason": reason} for name, reason in run.skipped.items()],
    }


class _Run:
    def __init__(self, plan: BenchmarkPlan, scratch: Path) -> None:
        self.plan, self.systems, self.scratch = plan, list(plan.systems), scratch
        self.variables = {f"{PREFIX}FRESH": "true", f"{PREFIX}LEDGER": str(scratch / "spent.json")}
        """Every measuring process asks a server itself, and all of them together keep within one limit."""
        self.skipped: dict[str, str] = {}
        self.agreement: dict[str, float] = {}
        self.ready: dict[str, dict[System, dict[str, Any]]] = {}
        """By device, the systems that run there, with what is known of them before they are timed."""

    def gather(self, *, cpu: bool) -> None:
        """Make the peers or, without the CPU, set aside what needs it."""
        plan = self.plan
        copies = (name for name in NAR_COPIES if name in plan.derived)
        self.systems += [nar_copy(name, plan.derived[name], self.scratch / name) for name in copies]
        remote = [system for system in self.systems if system.kind == REMOTE_KIND]
        if remote and not Connection.from_environment().server:
            self.skipped |= {system.name: f"needs a server, and {PREFIX}SERVER names none" for system in remote}
            self.systems = [system for system in self.systems if system not in remote]
        if not cpu:
            names = [system.name for system in self.systems if not system.on_gpu]
            converted = (name for name in plan.derived if name not in NAR_COPIES)
            self.skipped |= dict.fromkeys([*names, *converted], "is measured only on a CPU")
        else:
            self._convert("peers", PEERS, plan.workload.singles)
            self._convert("generators", GENERATORS, plan.workload.singles[:_GENERATED])

    def _convert(self, job: str, offered: Iterable[str], texts: list[str]) -> None:
        if not (names := [name for name in offered if name in self.plan.derived]):
            return
        source, folders = self.plan.derived[names[0]], {name: str(self.scratch / name) for name in names}
        tell(f"Converting the {source.name} model.")
        arguments = {"source": source.folder, "folders": folders, "texts": texts, "to": self.plan.to}
        try:
            self.agreement |= run_job(job, arguments, os.cpu_count() or 1)["agreement"]
            self.systems += [conversion(*each) for each in folders.items()]
        except MissingLibraryError as error:
            self.skipped |= dict.fromkeys(names, str(error))

    def start_cold(self, device: str, seconds: float) -> None:
        """Measure memory, size and the time to a first output. Memory comes first, which also caches the files."""
        systems = [system for system in self.systems if device == "cpu" or system.on_gpu]
        ready = self.ready[device] = {}
        texts, to = self.plan.workload.bulk[:_MEMORY_SENTENCES], self.plan.to
        tell(f"Measuring memory and cold starts on {device}.")
        for system in systems:
            try:
                ready[system] = run_job(
                    "memory", {"system": system, "device": device, "texts": texts, "to": to}, 1, self.variables
                )
            except MissingLibraryError as error:
                self.skipped[system.name] = str(error)
        starts: dict[System, list[float]] = {system: [] for system in ready}
        for text in texts[:_COLD_STARTS]:
            for system, times in starts.items():
                if not times or sum(times) + times[-1] < seconds / len(starts):
                    times.append(seconds_to_first_output(system, device, text, to, self.variables))
        for system, facts in ready.items():
            facts |= {"first_output_s": summary(starts[system]), "size_mb": round(size_on_disk(system) / 1e6, 2)}
            if system.kind == REMOTE_KIND:
                facts["remote"] = True
            if system.name in self.agreement:
                facts["agreement"] = self.agreement[system.name]

    def scale(self, seconds: float) -> list[dict[str, Any]]:
        """Measure how time grows with input. An edit model transfers if there is one, as it hides least overhead."""
        tell("Measuring ten times the input against once.")
        ours = [system for system in self.ready["cpu"] if system.kind not in NOT_OURS]
        tasks = {
            "search teacher" if system.kind == "edit-search" else "transfer": system
            for system in sorted(ours, key=lambda system: system.kind == "edit")
        }
        job = {"systems": tasks, "described_by": next(iter(self.ready["cpu"])), "texts": self.plan.workload.bulk}
        return [
            {"task": task, "system": tasks[task].name if task in tasks else None, **result}
            for task, result in run_job("scale", {**job, "to": self.plan.to, "seconds": seconds}).items()
        ]

    def copies(self, seconds: float) -> list[dict[str, Any]]:
        """Time the second copy of the edit network. Only a run that times `nar` does this, since it needs torch."""
        if not any(system.name == system.kind == "nar" for system in self.ready.get("cpu", {})):
            return []
        tell("Timing the network that is written twice.")
        with suppress(MissingLibraryError):
            return list(run_job("copies", {"seconds": seconds})["rows"])
        return []

    def large_file(self, timings: list[dict[str, Any]], seconds: float) -> list[dict[str, Any]]:
        """Time our fastest model, for which reading, sharing out and writing weigh most."""
        ours = {system.name: system for system in self.systems if system.kind not in NOT_OURS}
        rows = [row for row in timings if row["device"] == "cpu" and row["system"] in ours]
        if len(workers := sorted({row["threads"] for row in rows})) < 2:
            return []
        tell("Rewriting a large file.")
        rate, name = max((row["throughput"]["sentences_per_second"], row["system"]) for row in rows)
        lines = max(1, round(rate * seconds / len(workers)))
        return time_large_file(ours[name], self.plan.workload.bulk, lines, self.plan.to, workers, self.scratch)

    def time(self, device: str, threads: int, seconds: float, *, lengths: bool) -> list[dict[str, Any]]:
        tell(f"Timing on {device}, with {threads} thread{'s' * (threads > 1)}.")
        ready, setting = self.ready[device], {"device": device, "threads": threads}
        job = {"systems": list(ready), "workload": self.plan.workload, "to": self.plan.to, "lengths": lengths}
        speeds = run_job("speed", {**job, **setting, "seconds": seconds}, threads, self.variables)["systems"]
        return [{"system": system.name, **setting, **speeds[system.name], **facts} for system, facts in ready.items()]
