from collections import Counter

import pytest

from restyle.data.corpora.labelled import Labelled
from restyle.methods.time_limit import Budget, Pace
from restyle.training.data import sample


def simulate(steps, seconds, cost, **options):
    """The steps that run, and when the last one ends, on a clock that only they move."""
    now, ran = 0.0, []
    pace = Pace(Budget(seconds, lambda: now), **options)
    for step in range(steps):
        if not pace(step, steps):
            now += cost(step)
            ran.append(step)
    return ran, now


def test_with_time_enough_every_step_runs():
    assert simulate(1000, 200, lambda step: 30 if step == 0 else 0.1)[0] == list(range(1000))


@pytest.mark.parametrize("cost", [lambda _: 0.1, lambda step: 0.05 if step < 4000 else 0.2], ids=["even", "slowing"])
def test_a_short_run_uses_its_time_and_samples_the_whole_schedule_and_every_style(cost):
    ran, ended = simulate(6000, 150, cost)
    assert ended == pytest.approx(150, abs=2)
    assert min(Counter(step // 1000 for step in ran).values()) > 50
    assert min(Counter(step % 4 for step in ran).values()) > len(ran) / 5


def test_a_small_corpus_caps_the_updates_and_no_time_leaves_a_few():
    assert len(simulate(6000, 1000, lambda _: 0.1, most=600)[0]) == pytest.approx(600, rel=0.1)
    assert len(simulate(6000, 0, lambda _: 0.1)[0]) == pytest.approx(100, rel=0.3)


def test_a_slow_network_keeps_to_its_time_however_few_updates_that_leaves():
    ran, ended = simulate(1200, 120, lambda _: 4)
    assert len(ran) > 20
    assert ended < 140


def test_sampling_takes_only_from_the_larger_styles():
    texts = [Labelled("0123456789", style, "a", 1) for style in ["few"] * 10 + ["many"] * 500 + ["most"] * 900]
    assert Counter(text.style for text in sample(texts, 2100, 1)) == {"few": 10, "many": 100, "most": 100}
    assert len(sample(texts, 14_100, 1)) == len(texts)
