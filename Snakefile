# Runs the graph of dvc.yaml in parallel. DVC still runs and records each stage, so the two tools agree afterwards.
# Snakemake sees only a stamp file for each stage: real outputs would put its own marks in DVC's folders.
import atexit
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

sys.path.insert(0, str(Path("src").resolve()))
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

from restyle.core.errors import exit_on_error
from restyle.core.params import parse
from restyle.pipeline.gpus import SLOTS, visible_gpus
from restyle.pipeline.scheduling import SnakemakeOptions, Schedule, cluster_request, make_schedule, stale_stages
from restyle.pipeline.scheduling import keep_telling
from restyle.core.storage import read_json, write_json

PLAN = Path(".snakemake/plan.json")
# DVC starts anew for each stage, and spends half of that time looking for garbage.
DVC = "python stages/preloaded.py -c 'import gc, sys; gc.disable(); from dvc.cli import main; sys.exit(main())'"
WORTH_PRELOADING = 6  # stages


def serve_preloaded():
    # Only this user can enter the socket's folder. The server ends when this process closes its pipe.
    folder = tempfile.mkdtemp()
    os.environ["RESTYLE_PRELOADED"] = f"{folder}/socket"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": {**os.environ, "OMP_NUM_THREADS": "1"}}
    server = subprocess.Popen(["sh", "stages/run.sh", "--serve"], stdin=subprocess.PIPE, **quiet)
    atexit.register(lambda: (server.kill(), shutil.rmtree(folder)))


def stamp(stage):
    return f".snakemake/stamps/{stage}"


with exit_on_error():
    options = parse(SnakemakeOptions, config, "--config")
    if workflow.is_main_process:
        plan = make_schedule(options.variant)
        write_json(PLAN, plan.model_dump())
        stale = stale_stages(plan)
        for stage in plan.steps:
            if stage in stale:
                Path(stamp(stage)).unlink(missing_ok=True)
            else:
                Path(stamp(stage)).parent.mkdir(parents=True, exist_ok=True)
                Path(stamp(stage)).touch()
    else:
        # Each job on a cluster reads this file again, while others run. It must leave DVC and the stamps alone.
        plan = Schedule(**read_json(PLAN))

gpus = [] if options.cluster else visible_gpus()
if not options.cluster:
    machine = {"mem_mb": psutil.virtual_memory().total // 2**20, "gpu_slots": len(gpus) * SLOTS["whole"]}
    for name in machine.keys() - workflow.global_resources.keys():
        workflow.register_resource(name, machine[name])


def threads_of(needs):
    if needs.downloads:
        return 0  # It waits for the network, and so leaves its core to another job.
    # A job that asked for every core would wait until no other job was left to take one as it came free.
    cores = workflow.resource_settings.cores  # `--unlock` and its like have none.
    return needs.threads if options.cluster or not cores else min(needs.threads, max(1, cores // 2))


def resources_of(needs):
    gpu = cluster_request(needs, options) if options.cluster else {"gpu_slots": SLOTS[needs.gpu] if gpus else 0}
    return {"mem_mb": lambda wildcards, threads: needs.memory(max(1, threads), options.memory_scale), **gpu}


def launcher(needs):
    if needs.gpu == "none":
        return "RESTYLE_CPU_JOB=1"
    if not gpus:
        return ""
    return f"PYTHONPATH=src python -m restyle.pipeline.gpus {shlex.quote(','.join(gpus))} {SLOTS[needs.gpu]}"


def rule_of(stage):
    return re.sub(r"\W", "_", stage)


onstart:
    due = {job.rule.name for job in workflow.dag.needrun_jobs()}
    steps = {stage: step for stage, step in plan.steps.items() if rule_of(stage) in due}
    # Before any job, and not after the downloads. On a cluster, only a compute node could tell.
    if plan.needs_gpu and not options.cluster and any(step.needs.gpu != "none" for step in steps.values()):
        if subprocess.run("PYTHONPATH=src python -m restyle preflight device", shell=True).returncode:
            sys.exit(1)
    # A library that has looked for a GPU cannot use one after a fork, and on macOS a fork is unsafe in any case.
    if len(steps) >= WORTH_PRELOADING and sys.platform == "linux" and not (options.cluster or gpus):
        serve_preloaded()
    if steps and not options.cluster:
        keep_telling(steps, lambda stage: Path(stamp(stage)).exists())


rule all:
    input: [stamp(stage) for stage in plan.targets]


rule downloads:
    input: [stamp(stage) for stage, step in plan.steps.items() if step.needs.downloads]
    localrule: True
    # The Hugging Face cache is no output of a stage, so this runs every time.
    shell: "PYTHONPATH=src python -m restyle.pipeline.models"


for stage, step in plan.steps.items():
    rule:
        name: rule_of(stage)
        input: [ancient(stamp(first)) for first in step.after]
        output: touch(stamp(stage))
        log: f"data/_logs/{stage}.log"
        params: stage=stage, launcher=launcher(step.needs)
        threads: threads_of(step.needs)
        resources: **resources_of(step.needs)
        priority: step.priority
        localrule: step.needs.downloads  # A cluster's compute nodes may have no internet.
        # Further cores go to worker processes, each with one thread.
        shell:
            "OMP_NUM_THREADS=1 LOKY_MAX_CPU_COUNT={threads} {params.launcher} "
            "{DVC} --wait-for-lock repro --single-item {params.stage:q} 2>&1 | tee {log:q}"
