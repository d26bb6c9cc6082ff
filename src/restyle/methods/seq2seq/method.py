"""A pretrained generator, with an adapter that learns from pairs."""

from collections.abc import Iterator

from restyle.core.errors import RestyleError
from restyle.methods.adapter.model import load
from restyle.methods.method import Job, Method, ModelRequest, Plot, Step, is_supervised
from restyle.methods.seq2seq.settings import Seq2SeqSettings

CRITIC, PEOPLE, CHOSEN = "{dir}/critics/{name}", "{dir}/taught/people/{name}.jsonl", "{dir}/taught/chosen/{name}.jsonl"
LEARNT = "{dir}/learnt/{name}.jsonl"
_HERE, _DEFAULT_MODEL = "restyle.methods.seq2seq", "src/restyle/bundled/default"
GATHER = Step(
    "gather_people",
    f"{_HERE}.pairs:gather_people",
    reads=["{dir}/text", "{dir}/held-out.txt"],
    writes=[PEOPLE],
    settings=("pairs", "lowercase"),
    needs={"downloads": True},
    group="seq2seq",
)
TRAIN_CRITIC = Step(
    "train_critic",
    f"{_HERE}.critic_training:train_critic",
    reads=["{dir}/text", PEOPLE],
    writes=[CRITIC],
    settings=("critic", "lowercase"),
    plots=[Plot("{dir}/curves/critic-{name}.csv", topic=None)],
    needs={"gpu": "whole", "mem_mb": 4000},
    group="seq2seq",
    loop="{variant} critic",
    share=0.2,
)
CHOOSE = Step(
    "choose_pairs",
    f"{_HERE}.pairs:choose_pairs",
    reads=["{dir}/text", CRITIC, PEOPLE, "{pairs}"],
    writes=[CHOSEN],
    settings=("pairs", "critic.base", "lowercase"),
    needs={"gpu": "shared"},
    group="seq2seq",
    share=0.25,
)
TRAIN = Step(
    "train_seq2seq",
    f"{_HERE}.training:train_adapter",
    reads=["{dir}/text", CHOSEN, _DEFAULT_MODEL],
    writes=["{model}", LEARNT],
    settings=("base", "from_default", "lowercase", "epochs", "train", "decoding"),
    plots=[Plot()],
    needs={"gpu": "whole", "mem_mb": 8000},
    group="seq2seq",
    loop="{variant}",
)
TAKE_DEFAULT = Step("take_default", f"{_HERE}.training:take_default", reads=["{dir}/text", _DEFAULT_MODEL], settings=())


def plan(request: ModelRequest) -> Iterator[Job]:
    jobs, pairs = request.pairs("")
    where, settings = f"{request.params.where}: variants.{request.variant}", request.settings
    people, teacher = settings.pairs.people, request.params.value(f"variants.{request.variant}").get("teacher")
    if (people or settings.from_default) and request.corpus and not is_supervised(request.variant):
        origin = "learns from people's pairs" if people else "starts from the default model, which learnt from pairs"
        raise RestyleError(f"{where} {origin}, so its row must say so. End its name in -supervised.")
    yield from jobs
    if jobs and not (people or request.corpus or request.params.has_variant(teacher)):
        yield request.job(TRAIN, **pairs)  # A user's own pairs are not filtered, so there is no critic to train.
    elif jobs or people or settings.pairs.refilled:
        pairs = pairs or {"pairs": "{dir}/held-out.txt"}  # DVC needs a path, even for a variant without a teacher.
        yield from (request.job(GATHER), request.job(TRAIN_CRITIC), request.job(CHOOSE, **pairs))
        yield request.job(TRAIN)
    elif settings.from_default:
        yield request.job(TAKE_DEFAULT)
    else:
        raise RestyleError(f"{where} needs a teacher (a variant or a file), pairs.people or pairs.refilled.")


SEQ2SEQ = Method(
    Seq2SeqSettings,
    [GATHER, TRAIN_CRITIC, CHOOSE, TRAIN, TAKE_DEFAULT],
    load,
    plan,
    describe=lambda settings: ([settings.train.steps], "O(T)"),
)
