"""Files of each format through `restyle transfer`, called in this process for speed."""

import bz2
import csv
import gzip
import io
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook, load_workbook

from restyle import RestyleError
from restyle.cli.transfer import transfer
from restyle.files.lines import read_lines
from support import ROOT

CALM, LOUD, FAST = (f"The cat ran {how}." for how in ("quietly", "loudly", "quickly"))
FORMATS = {
    "csv": (lambda frame, path: frame.to_csv(path, index=False), lambda path: pd.read_csv(path, dtype=str)),
    "tsv.gz": (
        lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
        lambda path: pd.read_csv(path, dtype=str, sep="\t"),
    ),
    "json": (lambda frame, path: frame.to_json(path, orient="records"), lambda path: pd.read_json(path, dtype=False)),
    "jsonl": (
        lambda frame, path: frame.to_json(path, orient="records", lines=True),
        lambda path: pd.read_json(path, lines=True, dtype=False),
    ),
    "xlsx": (lambda frame, path: frame.to_excel(path, index=False), lambda path: pd.read_excel(path, dtype=str)),
    "parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rewrite(file, output, **options):
    options = {"to": "loud", "column": "text", "model": ROOT / "tests/store/formats/v1/edit", **options}
    transfer(file=file and Path(file), output=output and Path(output), **options)
    return output and Path(output)


def workbook(name, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        tab = book.create_sheet(title)
        for row in rows:
            tab.append(row)
    book.save(name)
    return book


def parts(name):
    with ZipFile(name) as archive:
        return {part: archive.read(part) for part in archive.namelist()}


def zipped(contents):
    with ZipFile(stream := io.BytesIO(), "w") as archive:
        for part, content in contents.items():
            archive.writestr(part, content)
    return stream.getvalue()


@pytest.mark.parametrize("new", FORMATS)
@pytest.mark.parametrize("old", FORMATS)
def test_the_output_has_the_format_that_its_name_says(old, new):
    frame = pd.DataFrame({"id": ["007", "8", "9"], "text": [CALM, None, CALM], "note": ['é, "b"\nc', CALM, "-5"]})
    FORMATS[old][0](frame, f"in.{old}")
    written = FORMATS[new][1](rewrite(f"in.{old}", f"out.{new}"))
    assert written.fillna("").to_dict("list") == {**frame.to_dict("list"), "text": [LOUD, "", LOUD]}


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_line_ends_the_mark_and_the_mode_are_kept(mark, ending):
    frame = mark + ending.join(["{0}", "", "{0}"])
    Path("in.txt").write_bytes(frame.format(CALM).encode())
    Path("out.txt").touch(0o600)
    output = rewrite("in.txt", "out.txt", column=None)
    assert (output.read_bytes().decode(), output.stat().st_mode & 0o777) == (frame.format(LOUD), 0o600)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_mark_that_the_encoding_drops_is_kept_too(encoding):
    Path("in.csv").write_text(f"text\n{CALM}\n", encoding=encoding)
    assert rewrite("in.csv", "out.csv", encoding=encoding).read_text() == f"\ufefftext\n{LOUD}\n"


def test_each_row_can_have_its_own_target(capsys):
    frame = "text,Wanted\n{},loud\n{}, Fast\n" + f"{CALM},\n{CALM},NA\n,shy\n"
    Path("in.csv").write_text(frame.format(CALM, CALM))
    assert rewrite("in.csv", "out.csv", to=None, to_column="wanted").read_text() == frame.format(LOUD, FAST)
    assert "no target are left as they were: 2" in capsys.readouterr().err
    Path("in.csv").write_text(f"text,wanted\n{CALM},shy\n")
    with pytest.raises(RestyleError, match=r"in\.csv, line 2: Unknown style 'shy'"):
        rewrite("in.csv", "out.csv", to=None, to_column="wanted")


def test_a_rewritten_cell_does_not_start_a_formula():
    Path("in.csv").write_text("text\nAlways =SUM(A1) is great\n")
    assert rewrite("in.csv", "out.csv", to="negative", model=None).read_text().startswith("text\nAlways =SUM(A1) is ")


def test_a_named_pipe_is_written_and_not_replaced():
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        read = pool.submit(Path("pipe").read_text)
        assert rewrite(None, "pipe", texts=[CALM], column=None).is_fifo()
    assert read.result() == f"{LOUD}\n"


def test_gzipped_lines_are_read_whatever_their_name_and_written():
    Path("in").write_bytes(gzip.compress(f"{CALM}\r\n".encode()) * 2)
    assert read_lines(Path("in")) == [CALM, CALM]
    assert gzip.decompress(rewrite("in", "out.txt.gz", column=None).read_bytes()).decode() == f"{LOUD}\r\n" * 2


def test_a_workbook_keeps_all_but_the_rewritten_cells(capsys):
    day = datetime(2024, 5, 1)
    rows = [["My title"], [], ["id", " Text", "day", "n"], ["007", CALM, day, "=1+1"], [], [8, 12], [9, "=B4", day]]
    workbook("in.xlsx", Notes=[["text"], [CALM]], Reviews=rows)
    old, sheet = parts("in.xlsx"), "xl/worksheets/sheet2.xml"
    # As a spreadsheet saves it: with each formula's value, and with parts that openpyxl does not know.
    old[sheet] = old[sheet].replace(b"1+1</f><v></v>", b"1+1</f><v>2</v>").replace(b'r="B7"', b'r="B7" t="str"')
    old[sheet] = old[sheet].replace(b"B4</f><v></v>", f"B4</f><v>{CALM}</v>".encode())
    old["xl/drawings/shape.xml"] = b"<shape/>"
    Path("in.xlsx").write_bytes(zipped(old))
    new = parts(rewrite("in.xlsx", "out.xlsx", sheet="reviews"))
    assert {part for part in old if new[part] != old[part]} == {sheet, "xl/workbook.xml"}
    assert list(load_workbook("out.xlsx")["Reviews"].values)[3:] == [
        ("007", LOUD, day, "=1+1"),
        (None,) * 4,
        (8, 12, None, None),
        (9, "=B4", day, None),
    ]
    assert load_workbook("out.xlsx", data_only=True)["Reviews"]["D4"].value == 2
    assert "keep the formula, and not the rewrite: 1" in capsys.readouterr().err


def test_the_only_sheet_with_the_column_is_found_and_shown_as_csv(capfd):
    book = workbook("in.xlsx", Cover=[["About"]], Data=[["zip", "text", "zip"], [501, CALM, 2, "extra"]])
    book["Data"]["A2"].number_format = "00000"
    book.save("in.xlsx")
    rewrite("in.xlsx", None)
    assert capfd.readouterr().out.splitlines() == ["zip,text,zip.1,D", f"00501,{LOUD},2,extra"]


def test_text_stays_text_in_a_new_table():
    texts = ["=SUM(A1)", "@home", "#N/A", "007", "bell\a _x0041_"]
    Path("in.txt").write_text("\n".join(texts))
    cells = [row[0] for row in load_workbook(rewrite("in.txt", "out.xlsx", column=None)).active]
    assert {cell.data_type for cell in cells} == {"s"}
    written = csv.reader(rewrite("out.xlsx", "out.csv").read_text().splitlines())
    assert [row[0] for row in written] == ["text", "'=SUM(A1)", "'@home", *texts[2:]]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.string())], ids=str)
def test_parquet_keeps_its_types_and_metadata_across_batches(monkeypatch, kind):
    monkeypatch.setattr("restyle.files.parquet._WRITTEN", 2)

    def table(text):
        columns = {
            "text": pa.array([text, None, "Hm.", "Hm.", text], kind),
            "price": [Decimal("1.50")] * 5,
            "when": pa.array(range(5), pa.timestamp("ns", "UTC")),
            "tags": [["a"], [], None, ["b"], []],
        }
        return pa.table(columns, metadata={"owner": "Ann"})

    pq.write_table(table(CALM), "in.parquet", row_group_size=3, compression="zstd")
    written = pq.read_table(rewrite("in.parquet", "out.parquet"))
    assert written.schema.equals(pq.read_schema("in.parquet"), check_metadata=True)
    assert written.to_pylist() == table(LOUD).to_pylist()
    assert pq.read_metadata("out.parquet").row_group(0).column(0).compression == "ZSTD"


def test_a_new_table_has_the_fields_and_types_that_only_late_rows_show():
    rows = [{"text": CALM, "n": 1, "id": 1}] * 60 + [{"text": CALM, "n": 2.5, "id": "x", "late": ["a"]}]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    first, *_, last = pq.read_table(rewrite("in.jsonl", "out.parquet")).to_pylist()
    assert first == {"text": LOUD, "n": 1.0, "id": "1", "late": None}
    assert last == {"text": LOUD, "n": 2.5, "id": "x", "late": '["a"]'}


@pytest.fixture
def awkward_files():
    workbook("two.xlsx", A=[["text"], [CALM]], B=[["text"], [CALM]])
    workbook("kinds.xlsx", A=[["id", "kind"], [1, "text"]])
    pq.write_table(pa.table({"text": [CALM]}), "in.parquet")
    contents = {
        "in.json": json.dumps([{"text": CALM}]).encode(),
        "long.csv": b"text\n" + b"1" * 40_000,
        "in.csv.gz": gzip.compress(b"text\n" * 100),
        "cut.csv.gz": gzip.compress(b"text\n" * 100)[:-9],
        "cut.xlsx": Path("two.xlsx").read_bytes()[:2000],
        "cut.parquet": Path("in.parquet").read_bytes()[:-20],
        "in.bz2": bz2.compress(b"text\n"),
        "in.zip": zipped({"in.csv": "text\n"}),
        "in.xls": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
        "reviews": b"",
    }
    for name, content in contents.items():
        Path(name).write_bytes(content)
    return set(Path().iterdir())


@pytest.mark.parametrize(
    ("file", "output", "options", "message"),
    [
        (None, None, {"texts": ["reviews"], "column": None}, "use --input reviews"),
        (None, None, {"texts": [CALM, "data/Missing.CSV.gz"], "column": None}, "use --input data/Missing"),
        ("in.json", None, {"column": None}, "in.json is a table. Name the column"),
        ("in.parquet", None, {"column": None}, "is a Parquet file. Name the column"),
        ("in.json", None, {"sheet": "A"}, "is no workbook"),
        ("two.xlsx", None, {}, "has the sheets 'A', 'B'. Choose one with --sheet"),
        ("two.xlsx", None, {"sheet": "C"}, "no sheet named 'C', among 'A', 'B'"),
        ("kinds.xlsx", None, {}, "sheet 'A', row 1: no column is named 'text', among 'id', 'kind'"),
        ("cut.csv.gz", None, {}, "damaged or unfinished gzip file"),
        ("cut.xlsx", None, {}, "damaged or unfinished workbook"),
        ("cut.parquet", None, {}, "damaged or unfinished Parquet file"),
        ("in.bz2", None, {}, "an archive of a kind other than gzip"),
        ("in.zip", None, {}, "a zip archive and no Excel workbook"),
        ("in.xls", None, {}, r"an old Office file \(.xls\)"),
        ("in.json", "out.xls", {}, "cannot write a file of the kind"),
        ("in.json", "out.xlsm", {}, "with macros"),
        ("in.json", "out.xlsx", {"form": "jsonl"}, "write text"),
        ("long.csv", "out.xlsx", {}, "Row 2 has a text of over 32,767 characters"),
        ("in.csv.gz", "in.csv.gz", {}, "the same file"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(awkward_files, file, output, options, message):
    with pytest.raises(RestyleError, match=message):
        rewrite(file, output, **options)
    assert set(Path().iterdir()) == awkward_files


@pytest.mark.parametrize(
    ("file", "limit"),
    [
        ("in.csv.gz", "packing.MAX_UNPACKED"),
        ("in.parquet", "parquet.MAX_UNPACKED"),
        ("two.xlsx", "workbook.MAX_WORKBOOK"),
    ],
)
def test_what_unpacks_to_too_much_is_refused(awkward_files, monkeypatch, file, limit):
    monkeypatch.setattr(f"restyle.files.{limit}", 20)
    with pytest.raises(RestyleError, match=f"{file} unpacks to more than the limit"):
        rewrite(file, None)


def test_a_table_is_not_taken_for_lines(awkward_files):
    with pytest.raises(RestyleError, match="is a Parquet file, and a text file is needed"):
        read_lines(Path("in.parquet"))


@pytest.mark.parametrize(("file", "output"), [("in.parquet", None), ("in.json", "out.parquet")])
def test_a_missing_library_names_its_extra(awkward_files, monkeypatch, file, output):
    monkeypatch.delitem(sys.modules, "restyle.files.parquet", raising=False)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(RestyleError, match=r"need pyarrow.*\[tables\]"):
        rewrite(file, output)
