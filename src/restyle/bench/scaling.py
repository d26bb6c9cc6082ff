"""How much longer ten times the input takes."""

from collections.abc import Callable, Sequence
from itertools import cycle, islice
from typing import Any

from restyle.bench.timing import summary, timed
from restyle.corpora.prepare import prepare
from restyle.corpora.raw import RawCorpus
from restyle.store.corpus import CorpusInfo, Example

_REPEATS, _TRIAL = 3, 50


def scaling(run: Callable[[list[str]], object], sentences: Sequence[str], seconds: float) -> dict[str, Any]:
    """Time n sentences and 10n others in turn, for the largest n that the time and the sentences allow."""
    stream = cycle(sentences)

    def time(count: int) -> float:
        return timed(run, list(islice(stream, count)))

    time(_TRIAL)
    count = max(1, int(min(seconds * _TRIAL / time(_TRIAL), len(sentences) - 2 * _TRIAL)) // (11 * _REPEATS))
    pairs = [(time(count), time(10 * count)) for _ in range(_REPEATS)]
    return {
        "sentences": count,
        "seconds": summary([once for once, _ in pairs]),
        "seconds_ten_times": summary([tenfold for _, tenfold in pairs]),
        "ratio": summary([tenfold / once for once, tenfold in pairs]),
    }


def preprocess(info: CorpusInfo, lines: list[str]) -> None:
    """What the stage `preprocess` computes, for `lines` as training text and a twentieth as many held out."""
    one = info.model_copy(update={"styles": ["any"]})
    held_out = [Example(f"held out: {line}", "any", "any") for line in lines[::20]]
    prepare(RawCorpus(one, {"any": lines}, held_out, []), needs_test=False)
