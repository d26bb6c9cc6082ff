"""The check of a GPU, with the CPU standing in for one."""

import math

import pytest

from restyle.bench import gpu_check
from restyle.bench.gpu_check import check, disagreements
from restyle.bench.training import Loops
from support import DEMO, ROOT, run, three_style_corpus


def loops(*variants):
    return Loops({**DEMO, "grid": {"seeds": [1], "corpora": {"demo": list(variants)}}}, three_style_corpus())


def test_every_loop_and_model_is_tried_and_the_hours_are_projected():
    results = list(check(loops("nar-id", "latent-s", "edit"), steps=4))
    assert [line for passed, line in results if not passed] == []
    assert [line.partition(":")[0] for _, line in results[4:]] == [
        *("training nar-id", "training latent auto-encoder", "training latent-s classifier", "training edit"),
        *("transfer nar-id", "transfer latent-s", "transfer edit", "the grid, one job at a time"),
    ]


def test_a_device_that_computes_wrongly_or_crashes_fails_and_the_rest_is_still_tried(monkeypatch):
    def spoil(loop, *_):
        if hasattr(loop.task, "guide"):
            raise RuntimeError("CUDA error: made up")
        honest = loop.task.losses
        loop.task.losses = lambda step: {name: loss + 1 for name, loss in honest(step).items()}
        return train(loop, 1, 1)

    train = gpu_check.train_briefly
    monkeypatch.setattr(gpu_check, "train_briefly", spoil)
    results = list(check(loops("nar")))
    assert [passed for passed, _ in results] == [False] * 5 + [True]
    assert "on the CPU" in results[0][1]
    assert "CUDA error" in results[4][1]


@pytest.mark.parametrize(("loss", "agrees"), [(2.1, True), (2.2, False), (math.nan, False), (math.inf, False)])
def test_a_loss_must_be_near_the_cpus(loss, agrees):
    assert (not disagreements({"style": loss}, {"style": 2.0})) == agrees


def test_it_needs_a_gpu_and_neither_dvc_nor_snakemake():
    code = (
        "import sys; sys.modules.update(dvc=None, snakemake=None); import runpy; runpy.run_module(%r, None, '__main__')"
    )
    result = run("python", "-c", code % "restyle.bench.gpu_check", cwd=ROOT, status=1, CUDA_VISIBLE_DEVICES="")
    assert result.stderr.startswith("error: This check needs a GPU.")
