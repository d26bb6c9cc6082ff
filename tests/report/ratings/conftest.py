"""An invented corpus, and made-up ratings of it: no person gave any score in these tests."""

import csv

import pytest
from openpyxl import Workbook, load_workbook

from restyle.core.storage import write_json, write_lines
from restyle.data.corpus import Benchmark, Example
from restyle.report.ratings.export import export

THINGS = ["soup", "tea", "café", "bread", "rice", "salad", "room", "wine"]


@pytest.fixture
def corpus(tmp_path):
    """`edit` and `Other et al.` write the same words, each in its own way."""
    folder = tmp_path / "data" / "tiny" / "meals"
    ways = [("negative", "positive")] * 5 + [("positive", "negative")] * 3
    examples = [
        Example(f"the {thing} was {style} .", style, to, [f"Truly {to} {thing}"])
        for thing, (style, to) in zip(THINGS, ways, strict=True)
    ]
    released = {"Other et al.": [f"The {thing.title()} wasn't so!" for thing in THINGS]}
    Benchmark(examples, released).save(folder / "test")
    info = {"styles": ["negative", "positive"], "tokenizer": {}, "training_text": "invented"}
    write_json(folder / "text" / "corpus.json", info)
    for name, line in {"nar-s1": "the {} , {} .", "nar-s2": "{} again", "edit-s1": "the {} was n't so ."}.items():
        write_lines(folder / "outputs" / f"{name}.txt", (line.format(thing, thing) for thing in THINGS))
    return folder


class Study:
    def __init__(self, corpus, folder, **options):
        self.folder, self.key = folder, export(corpus, folder, **{"sentences": 4, "raters": 2} | options)

    def blank(self, rater):
        tab = load_workbook(self.folder / "sheets" / f"rater-{rater}.xlsx").active
        return [["" if cell is None else cell for cell in row] for row in tab.values]

    def filled(self, rater):
        """`nar` gets 2, 3, 1, `human` 5, 4, 5 and the others 4, 5, 5, but rater 2 gives `nar` a fluency of 2."""
        scores = {"nar": [2, 3, rater], "human": [5, 4, 5], "edit": [4, 5, 5]}
        systems = {rewrite.ids[rater - 1]: rewrite.systems[0] for rewrite in self.key.rewrites}
        header, *rows = self.blank(rater)
        return [[*header, "note"], *([*row[:4], *scores[systems[row[0]]], "made-up ratings"] for row in rows)]

    def save(self, name, rows, encoding="utf-8", **dialect):
        path = self.folder / "sheets" / name
        if path.suffix == ".xlsx":
            book = Workbook()
            for row in rows:
                book.active.append([None if cell == "" else cell for cell in row])
            book.save(path)
        else:
            with path.open("w", encoding=encoding, newline="") as stream:
                csv.writer(stream, **dialect).writerows(rows)
        return path


@pytest.fixture
def make_study(corpus, tmp_path):
    return lambda name="study", **options: Study(corpus, tmp_path / name, **options)


@pytest.fixture
def study(make_study):
    return make_study()
