import pytest
from openpyxl import load_workbook

from restyle.report.ratings.collect import SheetFaults, collect


def read(study):
    return collect(study.key, [study.folder / "sheets"])


def faults(study, *paths):
    with pytest.raises(SheetFaults) as error:
        collect(study.key, paths or [study.folder / "sheets"])
    return [fault.replace(f"{study.folder / 'sheets'}/", "") for fault in error.value.faults]


def untidy(rows):
    """A title, two empty columns, blank rows, another order, decimal commas, and a row of means."""
    header, *rows = rows
    body = [["", "", *row[:4], *(f"{score},0" for score in row[4:7]), row[7]] for row in reversed(rows)]
    means = ["", "", "mean", "", "", "", "3,7", "4", "3,9"]
    return [["My ratings"], [], ["", "", *map(str.upper, header)], *body[:2], [""] * 10, *body[2:], [], means]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("rater-1.xlsx", {}),
        ("anna.csv", {}),
        ("anna.csv", {"encoding": "utf-8-sig", "delimiter": ";"}),
        ("anna.CSV", {"encoding": "cp1252", "delimiter": ";"}),
        ("anna.txt", {"encoding": "utf-16", "delimiter": "\t"}),
        ("anna.tsv", {"delimiter": "\t", "lineterminator": "\r"}),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(make_study, name, options):
    study = make_study(sentences=8)
    study.save(name, untidy(study.filled(1)), **options)
    study.save("rater-2.csv", study.filled(2))
    (study.folder / "sheets" / "~$rater-1.xlsx").write_text("a lock")
    assert read(study).scores == {rater: [[4, 5, 5], [2, 3, rater], [5, 4, 5]] * 8 for rater in (1, 2)}


@pytest.mark.parametrize("name", ["rater-1.xlsx", "rater-1.csv"])
def test_every_bad_cell_is_named_as_a_spreadsheet_shows_it(study, name):
    rows = untidy(study.filled(1))
    rows[3][6], rows[3][8], rows[6][7], rows[7][7] = "", "3,5", "NaN", "good"
    rows[4][9] = "a note\nof two lines"
    study.save(name, rows)
    rows = study.filled(2)
    rows[12][6] = 6
    study.save("ben.csv", rows)
    assert sorted(fault.removesuffix(", and must be a whole number from 1 to 5.") for fault in faults(study)) == [
        "ben.csv, cell G13: fluency is '6'",
        f"{name}, cell G4: style is missing.",
        f"{name}, cell H7: content is 'NaN'",
        f"{name}, cell H8: content is 'good'",
        f"{name}, cell I4: fluency is '3,5'",
    ]


def test_lost_rows_and_ids_are_named(study):
    rows = study.filled(1)
    lost = [rows[1][0], rows[2][0], rows.pop()[0]]
    rows[1][0], rows[2][0] = "", "x"
    assert faults(study, study.save("a.csv", rows)) == [
        "a.csv, cell A2: the id is missing.",
        "a.csv, cell A3: 'x' is not an id in the key.",
        *(f"a.csv: no row has the id {name}." for name in lost),
    ]


def test_columns_sorted_without_their_ids_are_refused_and_mangled_text_is_not(study):
    rows = study.filled(1)
    rows[3][3] = "#NAME?"
    rows[1][1:], rows[2][1:] = rows[2][1:], rows[1][1:]
    found = faults(study, study.save("a.csv", rows))
    assert [fault.partition(": this is not the rewrite")[0] for fault in found] == ["a.csv, cell D2", "a.csv, cell D3"]


def test_a_copy_is_not_a_second_rater_and_must_agree(study):
    rows = study.filled(1)
    paths = [study.save("a.csv", rows), study.save("b.csv", rows)]
    assert list(collect(study.key, paths).scores) == [1]
    rows[1][4] = 1
    (fault,) = faults(study, paths[0], study.save("b.csv", rows))
    assert "in a.csv, cell E2 and 1 in b.csv, cell E2" in fault


def test_each_file_that_cannot_be_used_is_named_once(study, make_study):
    study.save("a.csv", make_study("other", seed=2).filled(1))
    study.save("b.csv", [row[:5] for row in study.filled(1)])
    for name in ("c.ods", "d.xlsx"):
        (study.folder / "sheets" / name).write_text("not a workbook")
    study.save("rater-1.csv", study.filled(1))
    starts = [
        "a.csv has none of this key's ids",
        "b.csv, line 1: no columns are headed 'content'",
        "c.ods: this format cannot be read",
        "d.xlsx cannot be opened",
        "rater-2.xlsx has no ratings",
    ]
    assert all(fault.startswith(start) for fault, start in zip(sorted(faults(study)), starts, strict=True))


def test_one_sheet_that_says_so_anywhere_but_in_corpus_text_makes_the_ratings_made_up(study):
    rows = [row[:7] for row in study.filled(1)]
    rows[1][1] = "this place has made up ratings"
    plain = study.save("plain.xlsx", rows)
    assert not collect(study.key, [plain]).made_up
    book = load_workbook(plain)
    book.create_sheet("About", 0)["A1"] = "These are made-up ratings."
    book.save(tabbed := plain.with_name("tabbed.xlsx"))
    for path in (tabbed, study.save("a.csv", [["MADE-UP RATINGS"], *rows]), study.save("b.csv", study.filled(2))):
        assert collect(study.key, [plain, path]).made_up
