import os
import pickle
import signal
from itertools import chain, count, islice

import pandas as pd
import pytest

import restyle
from restyle import RestyleError
from restyle.api import streaming
from restyle.api.streaming import Item, rewrite_stream
from restyle.api.workers import Workers
from restyle.data.files.columns import Row

DISHES = ("soup", "<b>pizza</b>", "rice", "happy hour")
TEXTS = [f"The {DISHES[number % 4]} at table {number} was awful." for number in range(300)]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(streaming, "_ALONE_SECONDS", 0)


def rows(numbers):
    return (Item(Row(number, str(number), {}), str(number), "any") for number in numbers)


def stream(items, is_waiting=bool, size=10):
    """Each row's result is its text and the process that had it."""
    return rewrite_stream(items, lambda texts, _: [(text, os.getpid()) for text in texts], size, is_waiting, workers=2)


def test_workers_give_what_one_process_gives(monkeypatch):
    tasks, submit = [], Workers.submit
    monkeypatch.setattr(Workers, "submit", lambda self, task: (tasks.append(task), submit(self, task)))
    alone, shared = restyle.load("fast"), restyle.load("fast", workers=2)
    column, targets = pd.Series([None, *TEXTS], range(7, 308)), [None, *["positive", "positive", "negative"] * 100]
    expected = alone.transfer(column, targets, keep=["happy hour"])
    assert not tasks
    assert not expected.equals(column)
    assert shared.transfer(column, targets, keep=iter(["happy hour"])).equals(expected)
    assert shared.rewrite(TEXTS, "positive", 0.5) == alone.rewrite(TEXTS, "positive", 0.5)
    assert len(tasks) == 4
    pickle.loads(pickle.dumps(shared)).transfer(TEXTS, "positive")
    shared.transfer(TEXTS[:20], "positive")
    assert len(tasks) == 4


def test_an_error_in_a_worker_is_the_same_error_and_the_model_goes_on():
    model = restyle.load("fast", workers=2)
    with pytest.raises(RestyleError, match="strength is 7"):
        model.transfer(TEXTS, "positive", 7)
    assert model.transfer(TEXTS, "positive")[0] == model.transfer(TEXTS[0], "positive")
    with pytest.raises(RestyleError, match="workers is 0"):
        restyle.load("fast", workers=0)


@pytest.mark.parametrize("total", [95, 100])
def test_a_stream_keeps_its_order(small_batches, total):
    answers = list(chain(*stream(rows(range(total)))))
    assert [(row.line, text) for row, (text, _) in answers] == [(number, str(number)) for number in range(total)]
    assert os.getpid() not in {process for _, (_, process) in answers}


def test_a_short_stream_starts_no_worker():
    assert {process for _, (_, process) in chain(*stream(rows(range(2500)), size=2000))} == {os.getpid()}


def test_workers_hold_only_a_few_batches_of_an_endless_input(small_batches):
    numbers = count()
    assert len(list(islice(stream(rows(numbers)), 20))) == 20
    assert next(numbers) == 10 * (20 + 4)


@pytest.mark.parametrize("came", [30, 33])
def test_no_answer_waits_for_a_line_that_has_not_come(small_batches, came):
    read, answered = [], 0
    for batch in stream(rows(read.append(number) or number for number in count()), lambda: len(read) == came):
        if (answered := answered + len(batch)) >= came:
            break
    assert answered == len(read) == came


def test_the_batches_before_a_bad_row_are_written(small_batches):
    def faulty():
        yield from rows(range(35))
        raise RestyleError("line 36")

    written = []
    with pytest.raises(RestyleError, match="line 36"):
        written.extend(stream(faulty()))
    assert sum(map(len, written)) == 30


def test_a_killed_worker_is_a_clear_error():
    with Workers(2) as pool:
        pool.submit(lambda: os.kill(os.getpid(), signal.SIGKILL))
        with pytest.raises(RestyleError, match="Use fewer workers"):
            list(pool.results())
