"""A pretrained generator, fine-tuned on a teacher's pairs and then on its own best rewrites."""

from collections.abc import Iterator
from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.methods.seq2seq.settings import Seq2SeqSettings
from restyle.rewriting.rewriter import Rewriter
from restyle.steps.method import Job, Method, Order, Plot, Step

CRITIC, FIRST_PAIRS, FIRST_ROUND = "{dir}/critics/{name}", "{dir}/learnt/first/{name}.jsonl", "{dir}/fine-tuned/{name}"
_HERE, _LARGE = "restyle.methods.seq2seq.steps", {"gpu": "whole", "mem_mb": 8000}
_ALWAYS = ["seq2seq.lowercase", "variants.{variant}", "corpora.{corpus}.seq2seq"]
TRAIN_CRITIC = Step(
    "train_critic",
    f"{_HERE}:train_critic",
    writes=[CRITIC],
    params=["seq2seq.critic", *_ALWAYS],
    plots=[Plot("{dir}/curves/critic-{name}.csv", topic=None)],
    needs=_LARGE,
    group="seq2seq",
    loop="{variant} critic",
    share=0.2,
)
CHOOSE = Step(
    "choose_pairs",
    f"{_HERE}:choose_pairs",
    reads=["{dir}/text", CRITIC, "{pairs}"],
    writes=[FIRST_PAIRS],
    params=["seq2seq.pairs", *_ALWAYS],
    needs={"gpu": "shared"},
    group="seq2seq",
    share=0.1,
)
FINE_TUNE = Step(
    "fine_tune",
    f"{_HERE}:first_round",
    reads=["{dir}/text", FIRST_PAIRS],
    writes=[FIRST_ROUND],
    params=["seq2seq.base", "seq2seq.epochs", "seq2seq.train", *_ALWAYS],
    plots=[Plot()],
    needs=_LARGE,
    group="seq2seq",
    loop="{variant}",
    share=0.7,
)
FINISH = Step(
    "train_seq2seq",
    f"{_HERE}:finish",
    reads=["{dir}/text", CRITIC, FIRST_PAIRS, FIRST_ROUND],
    writes=["{model}", "{dir}/learnt/{name}.jsonl"],
    needs=_LARGE,
    group="seq2seq",
)


def plan(order: Order) -> Iterator[Job]:
    jobs, pairs = order.pairs("")
    if not jobs:
        raise RestyleError(f"{order.params.where}: variants.{order.variant} needs a teacher: a variant, or a file.")
    yield from (*jobs, order.job(TRAIN_CRITIC), order.job(CHOOSE, **pairs), order.job(FINE_TUNE), order.job(FINISH))


def load(path: Path, device: str) -> Rewriter:
    from restyle.methods.seq2seq.model import Seq2SeqModel

    model = Seq2SeqModel.load(path, device)
    description = model.description
    return Rewriter(description.corpus, model.rewrite, has_strength=True, spaced=not description.lowercase)


SEQ2SEQ = Method(
    Seq2SeqSettings,
    [TRAIN_CRITIC, CHOOSE, FINE_TUNE, FINISH],
    load,
    plan,
    describe=lambda settings: ([settings.train.steps], "O(T)"),
    on_gpu=True,
)
