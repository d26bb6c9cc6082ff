import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.core.errors import RestyleError
from restyle.data.files.columns import Column
from restyle.data.files.input_file import MAX_LINE, open_source
from restyle.data.files.tables import cell_text, read_table

TEXTS = ["Bad, café", 'A "b"\nc']
CELLS = st.text(list('ab ,;\t"\n\ré'), max_size=6)


def read(path, content, new=None, encoding="utf-8", **options):
    """The cells of the column `text` or, given `new`, the file with that in each of them."""
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with open_source(path, encoding) as source:
        table = read_table(source, [Column([["text"]], "--column")], **options)
        cells = [(row, cell_text(source, row, table.columns[0])) for row in table.rows]
    if new is None:
        return [text for _, text in cells if text]
    return "".join(table.replace(row, table.columns[0], new) if text else row.raw for row, text in cells)


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"Bad, café"\n2,"A ""b""\nc"\n',
        '\ufefftext,id\r\n"Bad, café",1\r\n"A ""b""\nc",2',
        'id,text\r1,"Bad, café"\r2,"A ""b""\nc"\r',
        'sep=;\nid;text\n1;Bad, café\n;\n\n2;"A ""b""\nc";;\n',
        'Text\nExported on 1 May, by "me\n,\nid, TEXT \n1, "Bad, café"\nid, TEXT \n2, "A ""b""\nc"\n',
        '"the\nid"\ttext\n1\tBad, café\n2\t"A ""b""\nc"\n3\n',
        'Reviews, by Ann\nid,text\n1,"Bad, café"\n2,"A ""b""\nc"\n',
        'Author:,Ann\nExported,2024-05-01\nid,text\n1,"Bad, café"\n2,"A ""b""\nc"\n',
        'About,,Values\nid,text,n\n1,"Bad, café"\n2,"A ""b""\nc"\n',
        'Report;Sales\n\nid;text\n1;Bad, café\n2;"A ""b""\nc"\n',
        'Report,,\nid,text,2024\n1,"Bad, café"\n2,"A ""b""\nc"\n',
        json.dumps([{"id": 1}, *({"Text": text} for text in TEXTS)]),
        "\ufeff\n" + json.dumps([{"text": text} for text in TEXTS], indent=2).replace("\n", "\r\n"),
        'text\nBad, café\n"A ""b""\nc"\n',
        '\ufeff\n{"id": 1}\r\n{"Text": "Bad, caf\\u00e9"}\n\n{"Text": null}\n{"Text": "A \\"b\\"\\nc"}',
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert read(tmp_path / "a", content) == TEXTS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_is_refused_by_line_until_it_is_named(tmp_path, encoding):
    content = ("text\n" + "plain\n" * 3000 + "café\n").encode(encoding)
    with pytest.raises(RestyleError, match=f"a, line {3002 if encoding == 'cp1252' else 1}: not UTF-8.*--encoding"):
        read(tmp_path / "a", content)
    assert read(tmp_path / "a", content, encoding=encoding)[-1] == "café"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "has no header and no rows"),
        ("Title\nid,body\n1,a\n", "line 2: no column is named 'text', among 'id', 'body'"),
        ("text,Text\na,b\n", "line 1: the columns 'text', 'Text' could each be meant"),
        ('id,text\n1,"a\nb"\n2,Bad, cold\n', "line 4: 3 cells, where the header has 2"),
        ('id,text\n1,a\n2,"Bad\n3,b\n', "line 3: a quote opens a cell and does not close"),
        ('{"text": "a"}\n{"text": "b"\n', "line 2: not valid JSON"),
        ('[{"text": "a"},\n"b"]', "line 2: not a JSON object"),
        ('[{"text": "a"},\n{"text":\n"b"', "line 3: not valid JSON"),
        ('[{"text": "a"}\n{"text": "b"}]', "line 1: not valid JSON"),
        ('[{"text": "a"}]\n[{"text": "b"}]', "line 2: more follows the end of the array"),
        ('{\n"data": [{"text": "a"}]}', "line 1: not valid JSON.*one array of objects"),
        ('{"text": ["a"]}', "line 1: 'text' holds a list"),
        pytest.param("text\n" + "a" * (MAX_LINE + 1), "line 2: longer than the limit of 1,000,000", id="long"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(RestyleError, match=message):
        read(tmp_path / "a", content)


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("id,kind,body\n1,text,rude staff\n", "'id', 'kind', 'body'"),
        ("kind;body\nimage;a cat\n Text ;rude staff\n", "'kind', 'body'"),
        ("My export\n\nid\tkind\tbody\n\nA7\ttext\trude\n\nA8\ttext\tslow\n", "'id', 'kind', 'body'"),
        ("id, kind, body\n1,text,rude staff, cold soup\n", "'id', 'kind', 'body'"),
        ("id,kind,2024 total\na,text,5\n", "'id', 'kind', '2024 total'"),
        ("id,kind,Question 1: why?\na,text,rude\n", "'id', 'kind', 'Question 1"),
        (",kind\n0,text\n", "'', 'kind'"),
        ("kind;body\nmail;words,text,more words\n", "'kind', 'body'"),
        ('kind,body\nmail,"see the\ntext\nbelow"\n', "'kind', 'body'"),
        ("kind,body\nmail,hello\ntext\n", "'kind', 'body'"),
    ],
)
def test_a_row_of_data_is_never_taken_for_the_header(tmp_path, content, columns):
    with pytest.raises(RestyleError, match=f"no column is named 'text', among {columns}"):
        read(tmp_path / "a", content)


def test_an_array_may_be_longer_than_any_line(tmp_path):
    texts = [f"{number} {'a' * 5000}" for number in range(1000)]
    assert read(tmp_path / "a", json.dumps([{"text": text} for text in texts])) == texts


def test_a_cell_may_be_as_long_as_a_line(tmp_path):
    assert read(tmp_path / "a", f"text\r\n{'a' * MAX_LINE}\r\nb\r\n") == ["a" * MAX_LINE, "b"]


def test_quotes_can_be_read_as_text(tmp_path):
    content = 'text\tid\n"Fresh" fish\t1\n'
    with pytest.raises(RestyleError, match="--plain-quotes"):
        read(tmp_path / "a", content)
    assert read(tmp_path / "a", content, '"Old" fish', plain_quotes=True) == 'text\tid\n"Old" fish\t1\n'


@pytest.mark.parametrize(
    "frame",
    [
        'Title\r\n"id"; n;text;note\r\n"0""07"; 1,50;{};"a\nb"\r\n\r\n',
        '{{"n" :1.50, "deep": {{"text": "old"}},"text":  "{}" , "big": 1e400, "e": "\\u00e9"}}\r\n',
        ' [\r\n {{"rude": 1.50,\r\n  "text": "{0}"}} ,{{}},{{"text":"{0}", "deep": [{{"text": "old"}}]}}\r\n]\r\n',
    ],
)
def test_replacing_a_cell_keeps_every_other_character(tmp_path, frame):
    assert read(tmp_path / "a", frame.format("old"), "new") == frame.format("new")


@given(before=CELLS, after=CELLS, new=CELLS.map(lambda text: f"n{text}"), delimiter=st.sampled_from(",;\t"))
def test_any_row_reads_back_with_just_its_cell_replaced(tmp_path_factory, before, after, new, delimiter):
    path, stream = tmp_path_factory.getbasetemp() / "table", io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([["a", "text", "b"], [before, "old", after]])
    written = csv.reader(io.StringIO(read(path, stream.getvalue(), new), newline=""), delimiter=delimiter)
    assert list(written)[1:] == [[before, new, after]]
    row = {"a": before, "text": "old", "b": [after]}
    assert json.loads(read(path, json.dumps(row), new)) == {**row, "text": new}
