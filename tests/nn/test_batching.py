import random

from hypothesis import given
from hypothesis import strategies as st

from restyle.nn.batching import LengthBatches, map_by_length
from restyle.nn.devices import CPU


@given(st.lists(st.integers(1, 20), min_size=1, max_size=60), st.integers(1, 9), st.integers(0, 3))
def test_an_epoch_holds_each_row_once_and_needs_no_history(lengths, size, epoch):
    count, batches = -(-len(lengths) // size), LengthBatches(lengths, size, seed=1)
    in_order = [batches[n] for n in range(count * (epoch + 1))][-count:]
    assert sorted(row for batch in in_order for row in batch) == list(range(len(lengths)))
    assert LengthBatches(lengths, size, seed=1)[count * (epoch + 1) - 1] == in_order[-1]


def test_batches_hold_almost_no_padding():
    lengths = random.Random(0).choices(range(2, 17), k=30_000)
    batches = LengthBatches(lengths, 64, seed=0)
    sizes = [[lengths[row] for row in batches[n]] for n in range(400)]
    assert sum(max(batch) * len(batch) for batch in sizes) < 1.01 * sum(map(sum, sizes))


@given(st.lists(st.lists(st.integers(1, 9), min_size=1, max_size=12)))
def test_results_come_back_in_the_callers_order(rows):
    assert map_by_length(rows, lambda tokens: tokens.sum(1).tolist(), CPU, tokens=10) == [sum(row) for row in rows]
