"""The sheets on which the default model's rewrites are graded, and the way back from the answers."""

import pytest

from default.grading import read_answers, write_sheets
from default.samples import Sample
from restyle.core.errors import RestyleError

COLD, PLAIN = Sample("the tea\nwas cold", "positive", "hotels"), Sample("we had tea", "positive", "hotels")
HOT, ALSO_HOT, WET = [[12, 16, "hot"]], [[8, 16, "was hot"]], [[12, 16, "wet"]]


@pytest.fixture
def sheet(tmp_path):
    """Two systems' rewrites. Return each item's number and the letters of its rewrites, by their last words."""
    offers = [(COLD, [HOT, WET, []]), (COLD, [HOT, ALSO_HOT]), (PLAIN, [[[7, 10, "cake"]]])]
    outputs = [{"key": sample.key, "rewrites": [{"changes": each} for each in own]} for sample, own in offers]
    write_sheets([COLD, PLAIN], outputs, tmp_path)
    found = {}
    for item in (tmp_path / "0.items").read_text().strip().split("\n\n"):
        heading, source, *rewrites = item.splitlines()
        found[source.split()[-1]] = heading.split()[0]
        own = [line.split()[-1] for line in rewrites]
        assert len(own) == len(set(own))
        found |= {word: line[0] for word, line in zip(own, rewrites, strict=True)}
    return found


def test_each_grade_comes_back_to_every_rewrite_that_reads_the_same(sheet, tmp_path):
    (tmp_path / "0.answers").write_text("{cold} Edit {hot}=yes {wet}=style\n\n{tea} None\n".format(**sheet))
    rows = {row["key"]: row for row in read_answers(tmp_path)}
    assert sorted(rows[COLD.key]["grades"]) == [[ALSO_HOT, "yes"], [HOT, "yes"], [WET, "no style"]]
    assert rows[PLAIN.key] == {"key": PLAIN.key, "need": "None", "grades": []}


@pytest.mark.parametrize("answer", ["", "{cold} Edit {hot}=yes", "{cold} Edit {hot}=yes {wet}=so-so", "{cold} Maybe"])
def test_an_item_that_is_not_wholly_graded_is_named(sheet, tmp_path, answer):
    (tmp_path / "0.answers").write_text(f"{answer}\n{{tea}} None\n".format(**sheet))
    with pytest.raises(RestyleError, match=rf"item {sheet['cold']}\."):
        list(read_answers(tmp_path))
