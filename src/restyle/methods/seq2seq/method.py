"""A pretrained generator, fine-tuned on pairs and then on its own best rewrites."""

from collections.abc import Iterator
from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.methods.method import Job, Method, ModelRequest, Plot, Step
from restyle.methods.rewriter import Rewriter
from restyle.methods.seq2seq.settings import Seq2SeqSettings

CRITIC, FIRST_PAIRS, FIRST_ROUND = "{dir}/critics/{name}", "{dir}/learnt/first/{name}.jsonl", "{dir}/fine-tuned/{name}"
PEOPLE = "{dir}/taught/people/{name}.jsonl"
_TEACHERS = "restyle.methods.seq2seq.pairs"
_HERE, _LARGE = "restyle.methods.seq2seq.training", {"gpu": "whole", "mem_mb": 8000}
GATHER = Step(
    "gather_people",
    f"{_TEACHERS}:gather_people",
    reads=["{dir}/text", "{dir}/held-out.txt"],
    writes=[PEOPLE],
    settings=("pairs", "lowercase"),
    needs={"downloads": True},
    group="seq2seq",
)
TRAIN_CRITIC = Step(
    "train_critic",
    f"{_HERE}:train_critic",
    reads=["{dir}/text", PEOPLE],
    writes=[CRITIC],
    settings=("critic", "lowercase"),
    plots=[Plot("{dir}/curves/critic-{name}.csv", topic=None)],
    needs=_LARGE,
    group="seq2seq",
    loop="{variant} critic",
    share=0.2,
)
CHOOSE = Step(
    "choose_pairs",
    f"{_TEACHERS}:choose_pairs",
    reads=["{dir}/text", CRITIC, PEOPLE, "{pairs}"],
    writes=[FIRST_PAIRS],
    settings=("pairs", "critic.base", "lowercase"),
    needs={"gpu": "shared"},
    group="seq2seq",
    share=0.25,
)
FINE_TUNE = Step(
    "fine_tune",
    f"{_HERE}:first_round",
    reads=["{dir}/text", FIRST_PAIRS],
    writes=[FIRST_ROUND],
    settings=("base", "epochs", "train", "pairs", "lowercase"),
    plots=[Plot()],
    needs=_LARGE,
    group="seq2seq",
    loop="{variant}",
    share=1,
)
FINISH = Step(
    "train_seq2seq",
    f"{_HERE}:finish",
    reads=["{dir}/text", CRITIC, FIRST_PAIRS, FIRST_ROUND],
    writes=["{model}", "{dir}/learnt/{name}.jsonl"],
    needs=_LARGE,
    group="seq2seq",
)


def plan(request: ModelRequest) -> Iterator[Job]:
    jobs, pairs = request.pairs("")
    where, own = f"{request.params.where}: variants.{request.variant}", request.settings.pairs
    if not (jobs or own.people or own.refilled):
        raise RestyleError(f"{where} needs a teacher (a variant or a file), pairs.people or pairs.refilled.")
    if own.people and request.corpus and "supervised" not in request.variant.split("-"):
        raise RestyleError(f"{where} learns from people's pairs, so its row must say so. End its name in -supervised.")
    pairs = pairs or {"pairs": "{dir}/held-out.txt"}  # DVC needs a path, even for a variant without a teacher.
    yield from (*jobs, request.job(GATHER), request.job(TRAIN_CRITIC), request.job(CHOOSE, **pairs))
    yield from (request.job(FINE_TUNE), request.job(FINISH))


def load(path: Path, device: str) -> Rewriter:
    from restyle.methods.seq2seq.model import Seq2SeqModel

    model = Seq2SeqModel.load(path, device)
    description = model.description
    return Rewriter(
        description.corpus,
        model.rewrite,
        has_strength=True,
        spaced=not description.lowercase,
        min_confidence=0,
        offer=model.alternatives,
    )


SEQ2SEQ = Method(
    Seq2SeqSettings,
    [GATHER, TRAIN_CRITIC, CHOOSE, FINE_TUNE, FINISH],
    load,
    plan,
    describe=lambda settings: ([settings.train.steps], "O(T)"),
    on_gpu=True,
)
