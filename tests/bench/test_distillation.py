import os

import pytest

from restyle.api.results import Result, Sentence
from restyle.bench.distillation import fallback_curve, read_released
from restyle.data.corpora.settings import ParadetoxData
from restyle.methods.rewriter import Status


def test_the_curve_sends_the_least_sure_rows_first_and_keeps_the_students_where_a_reply_is_dropped():
    results = [Result("a", [], [Sentence(0, 1, Status.CHANGED, sure)]) for sure in (None, 0.3, 0.6, 1)]
    curve = {below: rest for below, *rest in fallback_curve(results, [0, 20, 40, 100], [80, None, 60, 60])}
    assert curve[0] == [0, 40, 40]
    assert curve[0.5] == [0.5, 60, 47.5]
    assert curve[1] == [0.75, 65, 51.25]


@pytest.mark.skipif(not os.environ.get("RESTYLE_MIRROR"), reason="needs the public corpora: set RESTYLE_MIRROR")
def test_no_student_is_taught_a_test_row(tmp_path):
    released = read_released(tmp_path / "raw", ParadetoxData(source="paradetox", held_out=1000, seed=0))
    assert (len(released.train), len(released.test)) == (9906, 1000)
    assert dict(released.train).keys().isdisjoint(dict(released.test))
