"""A variant with another variant's weights. Its model folder is of the kind `nar`."""

from collections.abc import Iterator

from restyle.methods.nar.method import load
from restyle.methods.nar.settings import InferenceSettings
from restyle.steps.method import Job, Method, Order, Step


class RedecodeSettings(InferenceSettings):
    weights: str
    """The variant that trains them."""


REDECODE_STEP = Step(
    "redecode",
    "restyle.methods.redecode.steps:redecode",
    reads=["{dir}/models/{weights}-s{seed}", "{dir}/code/{weights}-s{seed}"],
)


def plan(order: Order) -> Iterator[Job]:
    params, weights = order.params, order.settings.weights
    params.require_known("nar variant", weights, params.variants_of("nar"), f"variants.{order.variant}.weights")
    yield from order.jobs_of(weights)
    yield order.job(REDECODE_STEP, weights=weights)


REDECODE = Method(RedecodeSettings, [REDECODE_STEP], load, plan, on_gpu=True)
