import gzip
import json
import os
import pty
import subprocess
import sys
from importlib.metadata import version
from itertools import count, islice

import pytest

from restyle.api.streaming import Item, rewrite_stream
from restyle.core.errors import EXTRAS
from restyle.data.files.columns import Row
from support import ROOT, run

MODEL = ROOT / "tests/store/formats/v1/edit"
COMMAND = [sys.executable, "-m", "restyle", "transfer", "--model", str(MODEL), "--to", "loud"]
CALM, LOUD = "The cat ran quietly.", "The cat ran loudly."


@pytest.fixture
def transfer(tmp_path):
    def call(*options, given=b"", status=0):
        result = subprocess.run([*COMMAND, *options], input=given, capture_output=True, cwd=tmp_path)
        assert result.returncode == status, result.stderr
        return result.stdout.decode(), result.stderr.decode()

    return call


def test_each_line_gives_a_line_and_a_closing_line_counts_the_sentences(transfer):
    output, closing = transfer(given=f"\ufeff{CALM}  {CALM}\r\n\r\n \nΆγνωστο\u2028 12\n{LOUD}".encode())
    assert output == f"\ufeff{LOUD}  {LOUD}\r\n\r\n \nΆγνωστο\u2028 12\n{LOUD}\n"
    assert closing == "4 sentences: 2 changed, 1 already in style, 1 not transferred.\n"


def test_the_count_and_strict_agree_with_the_report_on_a_text_with_no_prose(transfer):
    report, closing = transfer(f"> {CALM}", " ", "--strict", "--format", "jsonl", status=3)
    assert [json.loads(line)["status"] for line in report.splitlines()] == ["not transferred", "empty"]
    assert "no prose" in closing
    assert closing.endswith("1 sentence: 0 changed, 0 already in style, 1 not transferred.\n")


def test_the_code_of_a_document_does_not_fail_strict(transfer):
    assert transfer("--strict", given=f"```\nx\n```\n{CALM}\n".encode())[0].endswith(f"{LOUD}\n")


@pytest.mark.parametrize("option", ["--strength=2", "--min-confidence=80", "--fallback=-1", "--alternatives=11"])
def test_a_number_out_of_range_is_a_wrong_option(transfer, option):
    assert option.partition("=")[0] in transfer(CALM, option, status=2)[1]


def test_arguments_with_keep_and_a_plain_diff(transfer):
    output, _ = transfer(CALM, "The dog ran quietly.", "--diff", "--keep", "dog .*ly")
    assert output == "The cat ran [-quietly-]{+loudly+}.\nThe dog ran quietly.\n"


def test_a_column_is_rewritten_and_the_rest_is_kept(transfer, tmp_path):
    frame = '\ufeffMy title\r\nid;Text;note\r\n007;"{0}\n{0}";' + CALM + "\r\n;;\r\n"
    (tmp_path / "in.csv").write_bytes(frame.format(CALM).encode())
    assert transfer("--input", "in.csv", "--column", "text", "--output", "out.csv")[0] == ""
    assert (tmp_path / "out.csv").read_bytes().decode() == frame.format(LOUD)


def test_jsonl_reports_each_row_of_a_table(transfer):
    output, _ = transfer("--column", "text", "--format", "jsonl", given=f"id,text\n\n1,{CALM}\n2,\n".encode())
    first, second = map(json.loads, output.splitlines())
    assert (first["line"], first["source"], first["output"], first["status"]) == (3, CALM, LOUD, "changed")
    assert first["edits"] == [{"start": 12, "end": 19, "old": "quietly", "new": "loudly"}]
    assert 0.5 < first["confidence"] <= 1
    assert second["status"] == "empty"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["a", "--to", "\x1b[2Jshy\n"], r"Unknown style '\x1b[2Jshy\n'. Choose one of: calm, loud, fast."),
        (["--input", "missing.txt"], "Cannot read missing.txt"),
        (["--input", "in.csv"], "in.csv is a table. Name the column"),
        (["--input", "in.txt", "--output", "in.txt"], "The output is the same file as in.txt"),
        (["--input", "in.txt", "--output", "in.csv"], "in.txt, line 3001: not UTF-8 text"),
        (["--input", "in.txt", "--encoding", "utf-9"], "Unknown encoding 'utf-9'"),
        (["a", "--output", "."], "is a folder or a device"),
        (["a", "--input", "in.txt"], "leave out the TEXT arguments"),
        (["a", "--model", "."], "not a model folder"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(transfer, tmp_path, options, message):
    files = {"in.txt": b"\n" * 3000 + b"caf\xe9\n", "in.csv": b"text\na\n"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    output, error = transfer(*options, status=1)
    assert message in error
    assert (output, error.count("\n")) == ("", 1)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == files


def shell(line, folder):
    result = subprocess.run(["bash", "-c", line, "bash", *COMMAND, CALM], capture_output=True, text=True, cwd=folder)
    return result.returncode, result.stdout, result.stderr


@pytest.mark.parametrize("rest", ["/dev/stdout >> log", "/dev/fd/3 3>> log"])
def test_an_open_file_is_written_as_a_stream(tmp_path, rest):
    (tmp_path / "log").write_text("old\n")
    assert shell(f'"$@" --output {rest}', tmp_path)[0] == 0
    assert (tmp_path / "log").read_text() == f"old\n{LOUD}\n"


def test_a_closed_or_full_stream_gives_no_traceback(tmp_path):
    closed = "error: Standard output is closed. Leave it open, or send it to a file.\n"
    assert shell('"$@" >&-', tmp_path) == (1, "", closed)
    assert shell('"${@:1:3}" --version >&-', tmp_path) == (1, "", closed)
    assert shell('"$@" --output out >&- && cat out', tmp_path)[:2] == (0, f"{LOUD}\n")
    assert shell('"$@" 2>&-', tmp_path) == (0, f"{LOUD}\n", "")
    full = "error: Cannot write to standard output: No space left on device.\n"
    assert shell('PYTHONUNBUFFERED= "${@:1:3}" --version > /dev/full', tmp_path) == (1, "", full)


def test_the_version():
    assert run(sys.executable, "-m", "restyle", "--version").stdout == f"restyle {version('restyle')}\n"


def test_gzip_comes_through_a_pipe(transfer):
    assert transfer(given=gzip.compress(f"{CALM}\n".encode()))[0] == f"{LOUD}\n"


def test_a_wrong_option_gets_one_line(transfer):
    _, error = transfer("--strength", "high", status=2)
    assert error.startswith("error: Invalid value for '--strength'")
    assert error.count("\n") == 1


def test_a_line_is_answered_before_the_next_comes_and_a_closed_pipe_ends_it_quietly():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(["timeout", "120", *COMMAND], text=True, **pipes) as process:
        print(CALM, file=process.stdin, flush=True)
        assert process.stdout.readline() == f"{LOUD}\n"
        process.stdout.close()
        print(CALM, file=process.stdin, flush=True)
        assert (process.stderr.read(), process.wait()) == ("", 1)


@pytest.mark.parametrize("line", ["", "a" * 10_000], ids=["blank", "long"])
def test_only_a_batch_of_an_endless_input_is_held(line):
    numbers = count()
    items = (Item(Row(number, line, {}), line, None) for number in numbers)
    first, second = islice(rewrite_stream(items, lambda texts, _: texts, 2000, lambda: False), 2)
    assert next(numbers) == len(first) + len(second) <= 4000
    assert len(first) * len(line) <= 200_000


def test_a_terminal_gets_colour_and_never_obeys_the_text():
    ours, theirs = pty.openpty()
    environment = {**os.environ, "NO_COLOR": ""}
    subprocess.run([*COMMAND, "--diff", f"{CALM}\n\x1b[2J"], stdout=theirs, env=environment, check=True)
    shown = os.read(ours, 1000).decode()
    os.close(ours)
    os.close(theirs)
    assert "\x1b[32m\x1b[1mloudly\x1b[0m" in shown
    assert r"\x1b[2J" in shown


def test_help_has_examples_and_imports_nothing_heavy():
    for command in ([], ["transfer"], ["train"], ["init"]):
        result = run(sys.executable, "-X", "importtime", "-m", "restyle", *command, "--help")
        assert "Example" in result.stdout
        imported = {line.split("|")[-1].strip() for line in result.stderr.splitlines()}
        assert "typer" in imported
        assert imported.isdisjoint({"numpy", "onnxruntime", "restyle.core.params", "pyarrow", *EXTRAS["pipeline"]})
