# Runs the graph of dvc.yaml in parallel. DVC still runs and records each stage, so the two tools agree afterwards.
# Snakemake sees only a stamp file for each stage: real outputs would put its own marks in DVC's folders.
import json
import os
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

from restyle.core.schema import read_yaml

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


def output_of(*command):
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if result.returncode:
        sys.exit(result.returncode)  # The command has said why.
    return result.stdout


def stamp(stage):
    return Path(".snakemake/stamps", stage)


output_of(sys.executable, "-m", "restyle", "check")
graph = output_of("dvc", "dag", "--dot")
needs = {stage: [] for stage in re.findall(r'"(.+?)"', graph)}
for first, then in re.findall(r'"(.+?)" -> "(.+?)"', graph):
    needs[then].append(first)
order = list(TopologicalSorter(needs).static_order())

stale = set(json.loads(output_of("dvc", "--wait-for-lock", "status", "--json")))
for stage in order:
    if stage in stale or stale.intersection(needs[stage]):
        stale.add(stage)
        stamp(stage).unlink(missing_ok=True)
    else:
        stamp(stage).parent.mkdir(parents=True, exist_ok=True)
        stamp(stage).touch()

# The longest chain of stages starts first.
stages_after = dict.fromkeys(order, 0)
for stage in reversed(order):
    for first in needs[stage]:
        stages_after[first] = max(stages_after[first], stages_after[stage] + 1)

parameters = read_yaml(Path("params.yaml"))
teacher = parameters["variants"][parameters["distill"]["teacher"]]
searching = ("lessons@", "distill@") if teacher["method"] == "search" else ("lessons@",)


rule all:
    input: [str(stamp(stage)) for stage in order]


for stage in order:
    rule:
        name: re.sub(r"\W", "_", stage)
        input: [ancient(str(stamp(first))) for first in needs[stage]]
        output: touch(str(stamp(stage)))
        log: f"data/_logs/{stage}.log"
        params: stage=stage
        # The search teacher is the one thing that uses more than a core.
        threads: workflow.cores if stage.startswith(searching) else 1
        priority: stages_after[stage]
        shell: "LOKY_MAX_CPU_COUNT={threads} dvc --wait-for-lock repro --single-item {params.stage:q} 2>&1 | tee {log:q}"
