"""Files of each format through `restyle transfer`, called in this process for speed."""

import bz2
import csv
import gzip
import io
import json
import math
import os
import re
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
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from restyle import RestyleError
from restyle.cli.transfer import transfer
from restyle.data.files.texts import read_lines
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
    assert {part for part in old if new[part] != old[part]} == {sheet}
    assert list(load_workbook("out.xlsx")["Reviews"].values)[3:] == [
        ("007", LOUD, day, "=1+1"),
        (None,) * 4,
        (8, 12, None, None),
        (9, "=B4", day, None),
    ]
    assert load_workbook("out.xlsx", data_only=True)["Reviews"]["D4"].value == 2
    assert "keep the formula, and not the rewrite: 1" in capsys.readouterr().err


SPREADSHEET = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def test_a_workbook_keeps_no_copy_of_an_old_text_and_spilled_cells_are_left(capsys):
    workbook("in.xlsx", Data=[["text"]], Other=[["note"]])
    strings = ["text", "copy", CALM, "The dog ran quietly.", "The old man ran quietly."]
    cell = '<c r="{}" t="s"><v>{}</v></c>'.format
    computed = '<c r="{}" t="str">{}<v>{}</v></c>'.format
    rows = [
        cell("A1", 0) + cell("B1", 1),
        cell("A2", 2) + computed("B2", '<f t="shared" si="0" ref="B2:B3">UPPER(A2)</f>', CALM.upper()),
        cell("A3", 3) + computed("B3", '<f t="shared" si="0"/>', strings[3].upper()),
        computed("A4", '<f t="array" ref="A4:A5">Other!A1:A2</f>', strings[4]),
        cell("A5", 4),
    ]
    others = [
        cell("A1", 4) + computed("B1", "<f>LEFT(Data!B2,11)</f>", "THE CAT RAN") + computed("C1", "<f>A1</f>", "kept")
    ]
    old = parts("in.xlsx")
    for number, own in enumerate((rows, others), 1):
        data = "".join(f'<row r="{row}">{cells}</row>' for row, cells in enumerate(own, 1))
        old[f"xl/worksheets/sheet{number}.xml"] = (
            f'<worksheet xmlns="{SPREADSHEET}"><sheetData>{data}</sheetData></worksheet>'
        )
    old["xl/sharedStrings.xml"] = (
        f'<sst xmlns="{SPREADSHEET}">{"".join(f"<si><t>{each}</t></si>" for each in strings)}</sst>'
    )
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    if kind.encode() not in old["[Content_Types].xml"]:
        entry = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>'
        old["[Content_Types].xml"] = old["[Content_Types].xml"].replace(b"</Types>", entry.encode())
    old["xl/charts/chart1.xml"] = f"<chart><pt><v>{CALM}</v></pt><pt><v>{CALM.upper()}</v></pt></chart>"
    old["xl/pivotCache/pivotCacheDefinition1.xml"] = f'<cache><s v="{CALM}"/></cache>'
    old["docProps/thumbnail.jpeg"] = CALM
    Path("in.xlsx").write_bytes(zipped(old))
    new = parts(rewrite("in.xlsx", "out.xlsx"))
    assert not [
        name
        for name, part in new.items()
        if re.search(rb"(?i)(cat|dog) ran quietly|THE CAT RAN<", part.replace(LOUD.encode(), b""))
    ]
    assert LOUD.encode() in new["xl/charts/chart1.xml"]
    book = load_workbook("out.xlsx", data_only=True)
    assert [row[0] for row in book["Data"].values] == ["text", LOUD, "The dog ran loudly.", strings[4], strings[4]]
    assert next(book["Other"].values) == (strings[4], None, "kept")
    assert load_workbook("out.xlsx")["Data"]["B2"].value == "=UPPER(A2)"
    assert "keep the formula, and not the rewrite: 2" in capsys.readouterr().err


def test_a_rewritten_cell_keeps_the_formats_of_its_words():
    bold = TextBlock(InlineFont(b=True), "quietly")
    workbook("in.xlsx", A=[["text"], [CellRichText("The cat ran ", bold, ".")]])
    cell = load_workbook(rewrite("in.xlsx", "out.xlsx"), rich_text=True).active["A2"].value
    assert [(str(part), isinstance(part, TextBlock)) for part in cell] == [
        ("The cat ran ", False),
        ("loudly", True),
        (".", False),
    ]


def test_a_formula_with_no_saved_value_or_a_column_with_no_text_is_not_passed_over():
    workbook("in.xlsx", A=[["text", "n", "id"], [CALM, "=1+1", 7]])
    with pytest.raises(RestyleError, match="the formula in cell B2 has no saved value"):
        rewrite("in.xlsx", "out.csv")
    with pytest.raises(RestyleError, match="the column 'id' holds no text"):
        rewrite("in.xlsx", "out.xlsx", column="id")


def test_lines_become_a_real_csv_file():
    Path("in.txt").write_text(f"Well, hm.\n{CALM}\n")
    assert pd.read_csv(rewrite("in.txt", "out.csv", column=None))["text"].tolist() == ["Well, hm.", LOUD]


def test_a_strict_workbook_is_refused_by_name():
    workbook("in.xlsx", A=[["text"], [CALM]])
    strict = b"http://purl.oclc.org/ooxml/spreadsheetml/main"
    Path("in.xlsx").write_bytes(
        zipped({name: part.replace(SPREADSHEET.encode(), strict) for name, part in parts("in.xlsx").items()})
    )
    with pytest.raises(RestyleError, match="is a Strict Open XML workbook"):
        rewrite("in.xlsx", "out.xlsx")


@pytest.mark.parametrize(("unit", "value"), [("us", 253402214400 * 10**6), ("ns", 1_700_000_000_123_456_789)])
def test_sparks_timestamps_and_the_footer_are_kept(unit, value):
    table = pa.table({"text": [CALM], "when": pa.array([value], pa.timestamp(unit))})
    with pq.ParquetWriter(
        "in.parquet", table.schema, use_deprecated_int96_timestamps=True, store_schema=False
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"licence": "CC-BY"})
    written = pq.ParquetFile(rewrite("in.parquet", "out.parquet"), coerce_int96_timestamp_unit=unit)
    assert written.schema.equals(pq.ParquetFile("in.parquet").schema)
    assert written.read()["when"].cast(pa.int64()).to_pylist() == [value]
    assert written.metadata.metadata == {b"licence": b"CC-BY"}


def test_a_categorical_column_can_get_more_texts_than_its_index_counted_and_keeps_no_old_one():
    texts = pd.Categorical([f"The cat ran quietly {number}." for number in range(120)] * 2)
    pd.DataFrame({"text": texts, "to": ["loud"] * 120 + ["fast"] * 120}).to_parquet("in.parquet")
    written = pd.read_parquet(rewrite("in.parquet", "out.parquet", to=None, to_column="to"))["text"]
    assert len(written.cat.categories) == written.nunique() == 240


def test_hadoops_lz4_is_read_and_written_as_lz4():
    pq.write_table(pa.table({"text": [CALM]}), "in.parquet", compression="lz4")
    raw, codec = (
        Path("in.parquet").read_bytes(),
        b"\x04text\x15%c",
    )  # In the footer, the codec follows the column's name.
    assert raw.count(codec % 14) == 1
    Path("in.parquet").write_bytes(raw.replace(codec % 14, codec % 10))
    assert pq.read_table(rewrite("in.parquet", "out.parquet")).to_pylist() == [{"text": LOUD}]


def test_a_small_parquet_file_that_spells_out_to_gigabytes_is_refused():
    long = pa.DictionaryArray.from_arrays(pa.array([0] * 2000), ["x" * 1_000_000])
    pq.write_table(
        pa.table({"text": [CALM] * 2000, "long": long}),
        "in.parquet",
        store_schema=False,
        dictionary_pagesize_limit=10**7,
    )
    with pytest.raises(RestyleError, match="unpacks to more than the limit"):
        rewrite("in.parquet", "out.parquet")


def test_numbers_that_json_cannot_spell_give_valid_json():
    pq.write_table(pa.table({"text": [CALM], "list": [[1.0, math.nan]], "top": [math.inf]}), "in.parquet")
    (row,) = json.loads(rewrite("in.parquet", "out.json").read_text(), parse_constant=pytest.fail)
    assert row == {"text": LOUD, "list": [1.0, None], "top": "Infinity"}


def test_a_table_of_one_column_keeps_its_empty_rows():
    Path("in.csv").write_text(f"text\n{CALM}\n\ntext\n\n")
    assert pd.read_json(rewrite("in.csv", "out.jsonl"), lines=True)["text"].tolist() == [LOUD, "", "text"]


@pytest.mark.parametrize(("saved", "named"), [("cp1252", "cp1252"), ("utf-16", "utf-8")])
def test_a_table_in_another_encoding_gets_the_mark_that_excel_needs(saved, named):
    Path("in.csv").write_text(f"text,note\n{CALM},café €5\n", encoding=saved)
    assert rewrite("in.csv", "out.csv", encoding=named).read_text() == f"\ufefftext,note\n{LOUD},café €5\n"


def test_very_many_unnamed_columns_are_kept_and_very_deep_json_is_refused():
    frame = "id,text{0}\n1,{1}{0}\n".format
    Path("in.csv").write_text(frame("," * 200_000, CALM))
    assert rewrite("in.csv", "out.csv").read_text() == frame("," * 200_000, LOUD)
    Path("in.jsonl").write_text(f'{{"text": "a", "deep": {"[" * 600}{"]" * 600}}}')
    with pytest.raises(RestyleError, match="line 1: lists and objects are nested deeper than the limit of 100"):
        rewrite("in.jsonl", "out.csv")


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
    written = csv.reader(rewrite("out.xlsx", "out.csv").read_text("utf-8-sig").splitlines())
    assert [row[0] for row in written] == ["text", "'=SUM(A1)", "'@home", *texts[2:]]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.string())], ids=str)
def test_parquet_keeps_its_types_and_metadata_across_batches(monkeypatch, kind):
    monkeypatch.setattr("restyle.data.files.parquet._WRITTEN", 2)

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
        ("in.csv.gz", "input_file.MAX_UNPACKED"),
        ("in.parquet", "parquet.MAX_UNPACKED"),
        ("two.xlsx", "workbook.MAX_WORKBOOK"),
    ],
)
def test_what_unpacks_to_too_much_is_refused(awkward_files, monkeypatch, file, limit):
    monkeypatch.setattr(f"restyle.data.files.{limit}", 20)
    with pytest.raises(RestyleError, match=f"{file} unpacks to more than the limit"):
        rewrite(file, None)


def test_a_table_is_not_taken_for_lines(awkward_files):
    with pytest.raises(RestyleError, match="is a Parquet file, and a text file is needed"):
        read_lines(Path("in.parquet"))


@pytest.mark.parametrize(("file", "output"), [("in.parquet", None), ("in.json", "out.parquet")])
def test_a_missing_library_names_its_extra(awkward_files, monkeypatch, file, output):
    monkeypatch.delitem(sys.modules, "restyle.data.files.parquet", raising=False)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(RestyleError, match=r"needs pyarrow.*\[tables\]"):
        rewrite(file, output)
