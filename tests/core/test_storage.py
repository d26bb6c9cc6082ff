import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.core.storage import read_stored_lines, whole_file, whole_folder, write_lines
from support import run

PREAMBLE = "import os, resource; from pathlib import Path; from restyle.core.storage import *\n"


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_else(tmp_path):
    def lines():
        yield "new"
        raise OSError("No space left on device")

    write_lines(tmp_path / "a.txt", ["old"])
    with pytest.raises(OSError, match="No space"):
        write_lines(tmp_path / "a.txt", lines())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.txt", "old\n")]


def test_a_folder_is_replaced_whole_even_after_a_killed_attempt(tmp_path):
    write_lines(tmp_path / "model/old.txt", [])
    script = "with whole_folder(Path('model')) as draft: (draft / 'stray.txt').touch(); os._exit(1)"
    run(sys.executable, "-c", f"{PREAMBLE}{script}", cwd=tmp_path, status=1)
    assert list(tmp_path.glob(".model.*/stray.txt"))
    with whole_folder(tmp_path / "model") as draft:
        (draft / "new.txt").touch()
        assert (tmp_path / "model/old.txt").exists()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model", "new.txt"]


def test_a_file_or_folder_that_is_replaced_keeps_its_mode(tmp_path):
    (tmp_path / "a.txt").touch(0o600)
    (tmp_path / "model").mkdir(0o700)
    write_lines(tmp_path / "a.txt", ["new"])
    with whole_folder(tmp_path / "model") as draft:
        (draft / "new.txt").touch()
    assert [path.stat().st_mode & 0o777 for path in sorted(tmp_path.iterdir())] == [0o600, 0o700]


def test_of_two_writers_the_last_to_finish_wins_whole(tmp_path):
    with whole_file(tmp_path / "a.txt") as draft:
        draft.write_text("slow")
        write_lines(tmp_path / "a.txt", ["quick"])
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.txt", "slow")]


def test_many_writers_of_a_folder_leave_the_files_of_one(tmp_path):
    def write(number):
        with whole_folder(tmp_path / "model") as draft:
            for name in "ab":
                (draft / name).write_text(str(number))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(64)))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a", "b", "model"]
    assert (tmp_path / "model/a").read_text() == (tmp_path / "model/b").read_text()


@pytest.mark.parametrize(
    "write",
    [
        "draft.write_bytes(bytes(5000))",
        "os.write(os.open(draft, os.O_WRONLY | os.O_CREAT), bytes(5000))",
        "\n try: draft.write_bytes(bytes(5000))\n except OSError: raise RuntimeError('unexpected position')",
    ],
    ids=["raises", "says nothing", "raises an error of its own"],
)
def test_a_write_that_finds_no_room_names_the_file_whatever_the_writer_does(tmp_path, write):
    write_lines(tmp_path / "a.txt", ["old"])
    script = (
        f"resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))\nwith whole_file(Path('a.txt')) as draft: {write}"
    )
    error = run(sys.executable, "-c", PREAMBLE + script, cwd=tmp_path, status=1).stderr
    assert "Cannot write a.txt: File too large" in error.splitlines()[-1]
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.txt", "old\n")]


@given(lines=st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n"))))
def test_lines_come_back_as_written(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "lines.txt"
    write_lines(path, lines)
    assert read_stored_lines(path) == lines
