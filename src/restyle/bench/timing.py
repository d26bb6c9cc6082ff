"""Timing several systems in turns within a budget, and how much longer ten times the input takes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from time import perf_counter
from typing import Any

import numpy as np

from restyle.api.texts import MIN_TEXTS_PER_WORKER
from restyle.bench.plan import Workload
from restyle.bench.systems import Transfer
from restyle.data.corpora.prepare import prepare
from restyle.data.corpus import CorpusInfo, Example, RawCorpus

BATCHES = (16, 64, 256, 1024, 4096)
_ROUNDS = 5
_SHARED_BATCH = 2 * MIN_TEXTS_PER_WORKER
"""The least that a model shares among two worker processes."""
_SINGLES_SHARE, _SEARCH_SHARE, _BATCH_SHARE, _LENGTHS_SHARE = 0.25, 0.15, 0.4, 0.2
"""These are shares of a system's time."""


def summary(values: Sequence[float]) -> dict[str, float]:
    """Return the median, the quartiles and the 95th percentile."""
    points = zip(("median", "q1", "q3", "p95"), np.percentile(values, [50, 25, 75, 95]), strict=True)
    return {name: float(f"{value:.4g}") for name, value in points} | {"samples": len(values)}


def timed(run: Callable[[list[str]], object], texts: list[str]) -> float:
    start = perf_counter()
    run(texts)
    return perf_counter() - start


@dataclass
class Case:
    """One system on one kind of input. It makes `least` calls, and more until its time or its calls run out."""

    transfer: Transfer
    sentences: Iterator[str]
    batch: int
    calls: int
    seconds: float
    least: int = 1
    workers: bool = False
    """Whether worker processes may take part. They take turns at every system, so each must first open this one."""
    times: list[float] = field(default_factory=list)

    def advance(self, part: float = 1.0) -> None:
        """Call until that part of the whole is done."""
        spent = sum(self.times)
        for _ in range(2 if self.workers and self.batch >= _SHARED_BATCH else 0):
            self.transfer(list(islice(self.sentences, _SHARED_BATCH)))
        while len(self.times) < part * self.calls and (
            len(self.times) < part * self.least or spent + self.times[-1] / 2 < part * self.seconds
        ):
            self.times.append(timed(self.transfer, list(islice(self.sentences, self.batch))))
            spent += self.times[-1]

    def milliseconds(self) -> dict[str, float]:
        return summary([1000 * time for time in self.times])

    def rates(self) -> dict[str, float]:
        return summary([self.batch / time for time in self.times])


def time_systems(
    systems: Mapping[str, Transfer], workload: Workload, seconds: float, *, lengths: bool, workers: bool = False
) -> dict[str, dict[str, Any]]:
    """Measure each system's latency, its best throughput and, with `lengths`, its latency by sentence length."""
    by_length = workload.by_length if lengths else {}
    each = seconds / len(systems) / (1 if by_length else 1 - _LENGTHS_SHARE)
    cases: dict[str, dict[str, Case]] = {}
    tried = {}
    for name, transfer in systems.items():
        bulk = cycle(workload.bulk)
        Case(transfer, bulk, 1, 20, each / 50, 3).advance()  # The warm-up.
        tried[name] = _try_batches(transfer, bulk, len(workload.bulk), each, workers)
        best = max(tried[name], key=tried[name].__getitem__)
        cases[name] = {
            "singles": Case(transfer, iter(workload.singles), 1, len(workload.singles), each * _SINGLES_SHARE, 10),
            "batch": Case(
                transfer, bulk, best, max(3, len(workload.bulk) // 2 // best), each * _BATCH_SHARE, 3, workers
            ),
        }
        for length, texts in by_length.items():
            cases[name][length] = Case(transfer, iter(texts), 1, len(texts), each * _LENGTHS_SHARE / len(by_length))
    for finished in range(1, _ROUNDS + 1):
        for own in cases.values():
            for case in own.values():
                case.advance(finished / _ROUNDS)
    return {
        name: {
            "latency_ms": own["singles"].milliseconds(),
            "throughput": _throughput(own["batch"], tried[name]),
            "latency_ms_by_length": {length: own[length].milliseconds() for length in by_length},
        }
        for name, own in cases.items()
    }


def _try_batches(
    transfer: Transfer, sentences: Iterator[str], largest: int, seconds: float, workers: bool
) -> dict[int, float]:
    """Measure sentences a second at each size, up to the largest that there is time to measure three times."""
    rates: dict[int, float] = {}
    for batch in sorted({min(batch, largest) for batch in BATCHES}):
        if rates and 3 * batch / rates[max(rates)] > seconds * _BATCH_SHARE:
            break
        trial = Case(transfer, sentences, batch, 3, seconds * _SEARCH_SHARE / 2, workers=workers)
        trial.advance()
        rates[batch] = round(batch / min(trial.times), 2)  # The first call at a new size also pays for its memory.
    return rates


def _throughput(case: Case, tried: dict[int, float]) -> dict[str, Any]:
    rates = case.rates()
    spread = {name: rates[name] for name in ("q1", "q3", "samples")}
    return {"batch": case.batch, "sentences_per_second": rates["median"], **spread, "tried": tried}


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
    """Do the work of the stage `preprocess`, with `lines` as training text and a twentieth as many held out."""
    one = info.model_copy(update={"styles": ["any"]})
    held_out = [Example(f"held out: {line}", "any", "any") for line in lines[::20]]
    prepare(RawCorpus(one, {"any": lines}, held_out, []), needs_test=False)
