"""How far the search for a sentence's rewrite goes, with an engine whose answers are given."""

import pytest

from restyle.methods.checked_generator import Batch, CheckedGenerator
from restyle.methods.confidence import Calibration
from restyle.methods.decoding import Decoding
from restyle.text.edits import apply_changes

SOURCE = "The tea was bad."
REWRITES = ["The tea was fine.", "The tea was good.", "The tea was great."]


class Scripted:
    greedy_first, spelling, fits = True, str, bool

    def __init__(self, checks, in_style=0.0):
        self.given, self.in_style, self.sought, self.checked = checks, in_style, 0, 0

    def read(self, texts, to):
        yield Batch(range(len(texts)), [(self.in_style, 0)] * len(texts), self.rewrites)

    def rewrites(self, places, count):
        self.sought = count if places else self.sought
        return [dict.fromkeys(REWRITES[:count], -1.0) for _ in places]

    def checks(self, pairs, to):
        self.checked += len(pairs)
        return [self.given[REWRITES.index(rewrite)] for _, rewrite in pairs]


def output(engine):
    own = {"beam": 3, "offers": 3, "enough": 0.9, "hopeless": 0.5, "min_confidence": 0}
    generator = CheckedGenerator(engine, Decoding(**own, calibration=Calibration(weights={"turned": 1})))
    return apply_changes(SOURCE, generator.rewrite([SOURCE], "positive", None)[0].changes)


@pytest.mark.parametrize(
    ("checks", "sought", "checked", "chosen"),
    [
        ([0.95, 0.99, 0.99], 1, 1, 0),
        ([0.4, 0.99, 0.99], 1, 1, 0),
        ([0.6, 0.95, 0.99], 3, 2, 1),
        ([0.6, 0.1, 0.8], 3, 3, 2),
        ([0.8, 0.7, 0.6], 3, 3, 0),
    ],
)
def test_others_are_sought_only_where_the_greedy_rewrite_is_neither_sure_nor_hopeless(checks, sought, checked, chosen):
    assert output(engine := Scripted(checks)) == REWRITES[chosen]
    assert (engine.sought, engine.checked) == (sought, checked)


def test_nothing_is_generated_for_a_sentence_that_needs_no_change():
    assert output(engine := Scripted([], in_style=0.9)) == SOURCE
    assert (engine.sought, engine.checked) == (0, 0)
