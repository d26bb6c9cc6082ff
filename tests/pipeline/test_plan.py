from contextlib import chdir

import pytest

from restyle.core.errors import RestyleError
from restyle.pipeline.scheduling import Needs, SnakemakeOptions, cluster_request, make_schedule, transfers
from restyle.pipeline.schema import validate
from support import PARAMS, copy_project


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    with chdir(copy_project(tmp_path_factory.mktemp("plan") / "project")):
        return make_schedule()


@pytest.mark.parametrize(
    ("first", "own"),
    [
        ("train@demo-demo-nar-cl-s1", {"transfer@demo-demo-nar-cl-s1"}),
        ("train_latent@demo-demo-latent-s-s1", {"transfer@demo-demo-latent-s-s1", "sweep_latent@demo-demo"}),
        (
            "train_edit@demo-demo-edit-s1",
            {f"{name}@demo-demo-edit-s1" for name in ("transfer", "sweep", "probe", "teach")}
            | {f"{name}@demo-demo-pretrained-s1" for name in ("choose_pairs", "train_seq2seq", "transfer")},
        ),
    ],
)
def test_only_a_variants_own_stages_its_students_and_the_table_wait_for_it(plan, first, own):
    following = set()
    for stage, step in plan.steps.items():
        if {first, *following}.intersection(step.after):
            following.add(stage)
    scoring = {stage.replace("transfer@", "evaluate@") for stage in own}
    assert following == own | scoring | {"tabulate@demo", "report_corpus@demo-demo", "report@demo"}


@pytest.mark.parametrize(
    ("stage", "gpu"),
    [
        ("train@demo-demo-ar-s1", "whole"),
        ("guide@demo-demo", "shared"),
        ("evaluate@demo-demo-nar-s1", "none"),
        ("lessons@demo-demo-edit-s1", "none"),
        ("distill@demo-demo-s1", "shared"),
        ("transfer@demo-demo-nar-s1", "shared"),
        ("transfer@demo-demo-edit-s1", "none"),
        ("teach@demo-demo-edit-s1", "none"),
        ("search@demo-demo-edit-search-s1", "none"),
    ],
)
def test_a_stage_asks_for_the_gpu_that_its_step_or_its_entry_names(plan, stage, gpu):
    assert plan.steps[stage].needs.gpu == gpu


def test_an_unknown_variant_is_named():
    with pytest.raises(RestyleError, match=r"no variant 'nar-xl'\. Choose from: ar, nar,"):
        transfers(validate(PARAMS), ["nar", "nar-xl"])


@pytest.mark.parametrize(
    ("gpu", "options", "request_"),
    [
        ("none", {"gpu_partition": "gpu"}, {}),
        ("whole", {"gpus": False}, {}),
        ("shared", {}, {"gpu": 1}),
        ("shared", {"shared_gres": "shard:1"}, {"gres": "shard:1"}),
        ("whole", {"shared_gres": "shard:1", "gpu_partition": "gpu"}, {"gpu": 1, "slurm_partition": "gpu"}),
    ],
)
def test_what_a_stage_asks_of_a_cluster(gpu, options, request_):
    assert cluster_request(Needs(gpu=gpu), SnakemakeOptions(**options)) == request_
