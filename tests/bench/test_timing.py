"""On a made-up clock, so that nothing here depends on the machine."""

from itertools import groupby

import pytest

from restyle.bench import timing
from restyle.bench.plan import Workload
from restyle.bench.timing import scaling

SENTENCES = [f"sentence {number}" for number in range(40_000)]
WORKLOAD = Workload("toy", SENTENCES[:1000], SENTENCES[1000:], {"5": [f"short {number}" for number in range(50)]})


class Clock:
    def __init__(self):
        self.now, self.calls = 0.0, []

    def system(self, name, cost):
        def transfer(texts):
            self.calls.append((name, texts))
            self.now += cost(len(texts))

        return transfer


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(timing, "perf_counter", lambda: clock.now)
    return clock


def test_systems_take_turns_on_new_sentences_within_the_budget(clock):
    costs = {"peaked": lambda size: 0.002 + size * 1e-4 + size**2 * 5e-7, "slow": lambda size: 0.01 + size * 0.01}
    systems = {name: clock.system(name, cost) for name, cost in costs.items()}
    found = timing.time_systems(systems, WORKLOAD, 20, lengths=True)

    assert 10 < clock.now <= 20
    assert [name for name, _ in groupby(name for name, _ in clock.calls)] == [*costs] * 6
    for name, cost in costs.items():
        seen = [text for caller, texts in clock.calls if caller == name for text in texts]
        assert len(seen) == len(set(seen))
        for latency in (found[name]["latency_ms"], found[name]["latency_ms_by_length"]["5"]):
            assert latency["median"] == pytest.approx(1000 * cost(1), rel=1e-3)
        assert found[name]["throughput"]["batch"] == 64
        assert found[name]["throughput"]["sentences_per_second"] == pytest.approx(64 / cost(64), rel=1e-3)
    assert list(found["peaked"]["throughput"]["tried"]) == [16, 64, 256, 1024]
    assert list(found["slow"]["throughput"]["tried"]) == [16, 64]


def test_a_slow_first_call_is_not_counted_and_a_spent_budget_still_gives_a_spread(clock):
    system = clock.system("lazy", lambda size: 100 if len(clock.calls) == 1 else size)
    found = timing.time_systems({"lazy": system}, WORKLOAD, 1, lengths=False)["lazy"]
    assert (found["latency_ms"]["p95"], found["latency_ms"]["samples"]) == (1000, 10)
    assert (found["throughput"]["sentences_per_second"], found["throughput"]["samples"]) == (1, 3)


def test_workers_that_open_a_system_again_at_each_turn_are_not_timed_doing_it(clock):
    opened = []

    def cost(size):
        name, last = clock.calls[-1][0], opened[-1:]
        opened.extend([name] * (size >= 256))
        return size * 1e-3 if size < 256 else size * 5e-4 + 5 * (last != [name])

    systems = {name: clock.system(name, cost) for name in "ab"}
    for found in timing.time_systems(systems, WORKLOAD, 10, lengths=False, workers=True).values():
        assert found["throughput"]["sentences_per_second"] == 2000


def test_the_summary_of_one_to_101():
    assert timing.summary(range(1, 102)) == {"median": 51, "q1": 26, "q3": 76, "p95": 96, "samples": 101}


@pytest.mark.parametrize(("power", "ratio"), [(1, 10), (2, 100)])
def test_scaling_tells_linear_from_quadratic(clock, power, ratio):
    found = scaling(clock.system("task", lambda size: 1e-6 * size**power), SENTENCES, 1)
    assert found["ratio"]["median"] == ratio
    seen = [text for _, texts in clock.calls for text in texts]
    assert len(seen) == len(set(seen))
