import gzip
import json

import pandas as pd
import pytest

from restyle.core.errors import RestyleError
from restyle.data.corpora.catalogue import fetch_corpus, read_corpus
from restyle.data.corpora.labelled import read_labelled
from restyle.data.corpora.prepare import prepare
from restyle.data.corpora.settings import FilesData
from toy import german_rows, write_csv

ROWS = [(f"Dish {letter} was {style}.", style) for letter in "abcdefghijklmnopqrst" for style in ("bad", "good")]


def settings(path, **options):
    return FilesData(source="files", path=str(path), **options)


def pairs(path, **options):
    return sorted((text.text, text.style) for text in read_labelled(settings(path, **options)))


def prepared(path, **options):
    """As the stages `fetch` and `preprocess` do it."""
    raw = path.with_name("raw")
    fetch_corpus(settings(path, **options), raw)
    return prepare(read_corpus(settings(path, **options), raw))


def write_folder(folder):
    folder.mkdir()
    for style in ("bad", "good"):
        lines = [text for text, own in ROWS if own == style]
        (folder / f"{style.title()}.TXT").write_text("\ufeff" + "\r\n\r\n".join(lines))
    (folder / "._Bad.txt").write_bytes(b"\0\5")
    (folder / "notes.md").write_text("Not a style.")
    return folder


def test_a_folder_and_tables_as_people_save_them_give_the_same_texts(tmp_path, capsys):
    untidy = [(f" {style.title()} " if n % 3 else style, n, f" {text}") for n, (text, style) in enumerate(ROWS)]
    untidy += [("", "", ""), ("good", 98, ""), ("", 99, "Unlabelled.")]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"a": text, "b": style}) + "\n" for text, style in ROWS))
    assert pairs(write_folder(tmp_path / "folder")) == sorted(ROWS)
    assert pairs(tmp_path / "a.jsonl", text_column="a", style_column="b") == sorted(ROWS)
    assert pairs(write_csv(tmp_path / "a.csv", untidy, ("Label", "category", "sentence"), delimiter=";")) == sorted(
        ROWS
    )
    assert "no style are left out: 1 in" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.json", "a.csv.gz"])
def test_every_format_gives_the_same_corpus(tmp_path, name):
    frame = pd.DataFrame([*ROWS, ("Unlabelled.", None)], columns=["text", "style"])
    writers = {"a.xlsx": frame.to_excel, "a.parquet": frame.to_parquet, "a.csv.gz": frame.to_csv}
    writers.get(name, lambda path: frame.to_json(path, orient="records"))(tmp_path / name)
    assert pairs(tmp_path / name) == sorted(ROWS)
    assert prepared(tmp_path / name).corpus.train == prepared(write_csv(tmp_path / "b.csv", ROWS)).corpus.train


def test_a_sheet_can_be_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for sheet, rows in (("Old", ROWS[:12]), ("New", ROWS)):
            pd.DataFrame(rows, columns=["text", "style"]).to_excel(book, sheet_name=sheet)
    assert pairs(tmp_path / "a.xlsx", sheet="new") == sorted(ROWS)


def test_texts_with_two_styles_are_counted(tmp_path, capsys):
    for conflicts, warning in ((0, ""), (5, "more than one style: 5 of 40, first in")):
        rows = [*ROWS, *((text, "good") for text, _ in ROWS[: 2 * conflicts : 2])]
        pd.DataFrame(rows, columns=["text", "style"]).to_csv(tmp_path / "texts.csv", index=False)
        assert len(pairs(tmp_path / "texts.csv")) == len(rows)
        assert warning in (told := capsys.readouterr().err) and bool(told) == bool(warning)


def test_missing_labels_are_skipped_and_counted(tmp_path, capsys):
    labels = ["NA", "NULL", "#N/A", "NaN", " n/a ", "nan", "None", "<NA>", "\\N", "#VALUE!", "-", "?", ""]
    rows = [*ROWS, *((text, label) for text, _ in ROWS[:5] for label in labels)]
    assert pairs(write_csv(tmp_path / "a.csv", rows)) == sorted(ROWS)
    warning = capsys.readouterr().err
    assert f"left out: {5 * len(labels)} in" in warning
    assert "'#N/A'" in warning


def test_a_minus_beside_a_plus_and_a_lower_case_none_are_styles(tmp_path):
    rows = [(text, label) for text, _ in ROWS for label in ("+", "-", "none")]
    assert pairs(write_csv(tmp_path / "a.csv", rows)) == sorted(rows)


def test_each_file_of_a_folder_is_used_or_named(tmp_path, capsys):
    folder, texts = write_folder(tmp_path / "folder"), [text for text, _ in ROWS]
    (folder / "calm.txt.gz").write_bytes(gzip.compress("\n".join(texts).encode()))
    (folder / "more.txt").mkdir()
    for name in ("README.txt", "LICENSE-2.0.txt", "neutral.csv", "test.csv"):
        (folder / name).write_text("\n".join(texts))
    assert pairs(folder) == sorted(ROWS + [(text, "calm") for text in texts])
    assert (
        "'LICENSE-2.0.txt', 'README.txt', 'more.txt', 'neutral.csv', 'notes.md', 'test.csv'" in capsys.readouterr().err
    )


def test_labels_can_be_numbers_and_are_never_paths(tmp_path):
    labels = [1, "1.0", "１", 0, "../Very Good"]
    lines = [json.dumps({"text": f"{text} \ud83d", "label": label}) for text, _ in ROWS for label in labels]
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert prepared(tmp_path / "a.jsonl").corpus.info.styles == ["0", "1", "_._very_good"]


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        (("text", "sentence", "style"), [], "line 1: the columns 'text', 'sentence' could each be meant"),
        (("text", "stars"), ROWS, "line 1: no column is named 'style' or 'label'.*--style-column"),
        (("text", "style"), [], "has no text with a style"),
        (("text", "style"), ROWS[::2], "has only the style 'bad'"),
        (("text", "style"), [*ROWS, ("Fine.", "godo")], "line 42: the style 'godo' needs 5 different texts"),
        (("text", "style"), [("Fine.", n) for n in range(60)], "has 60 styles"),
        (("text", "style", "split"), [(*ROWS[0], "tset"), *ROWS], "line 2: the split is 'tset'"),
        (("text", "style", "target"), [(*ROWS[0], "nice"), *ROWS], "line 2: the target is 'nice'.*one of: good"),
        (("text", "style", "ref"), [("A.", "calm", "B."), *german_rows()], "line 2: with three styles or more"),
    ],
)
def test_what_is_unclear_is_refused_in_the_users_own_file(tmp_path, header, rows, message):
    with pytest.raises(RestyleError, match=rf"a\.csv.*{message}"):
        prepared(write_csv(tmp_path / "a.csv", rows, header))


def test_three_styles_are_held_out_in_every_direction_and_never_trained_on(tmp_path):
    corpus, benchmark, _ = prepared(write_csv(tmp_path / "a.csv", german_rows() * 2), held_out=6)
    for examples in (corpus.dev_examples, benchmark.examples):
        assert (len(examples), len({(example.style, example.to) for example in examples})) == (18, 6)
    held = [example.source for example in corpus.dev_examples + benchmark.examples]
    trained = {line for lines in corpus.train.values() for line in lines}
    assert len(trained | set(held)) == len(trained) + len(held) == len(german_rows())


def test_a_paragraph_is_split_and_goes_to_one_side_whole(tmp_path):
    rows = [(f"{text} So was {text.lower()}", style) for text, style in ROWS]
    corpus = prepared(write_csv(tmp_path / "a.csv", rows)).corpus
    for lines in (*corpus.train.values(), *corpus.dev.values()):
        assert lines[1::2] == [f"so was {line}" for line in lines[::2]]


def test_rows_with_references_are_held_out_first(tmp_path):
    rows = [*ROWS, ("It was bad. Very.", "bad", "It was good.", "", "It was 5 stars.")]
    path = write_csv(tmp_path / "a.csv", rows, ("text", "style", "reference", "Reference 2", "ref_3"))
    referenced = [example for example in prepared(path).benchmark.examples if example.references]
    assert [(example.source, example.to, example.references) for example in referenced] == [
        ("it was bad . very .", "good", ["it was good .", "it was _num_ stars ."])
    ]


def test_a_folder_can_bring_its_own_test_set(tmp_path):
    folder = write_folder(tmp_path / "folder")
    rows = [{"text": f"Dish {'abc'[n]} was bad.", "style": "bad", "references": ["Fine."] * n} for n in range(3)]
    (folder / "test.jsonl").write_text("\n".join(map(json.dumps, rows)))
    corpus, benchmark, _ = prepared(folder)
    assert [len(example.references) for example in benchmark.examples] == [0, 1, 2]
    assert "dish a was bad ." not in corpus.train["bad"] + corpus.dev["bad"]
