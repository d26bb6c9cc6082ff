import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.store.atomic import read_stored_lines, whole_folder, write_lines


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
    write_lines(tmp_path / ".model.partial/stray.txt", [])
    with whole_folder(tmp_path / "model") as draft:
        (draft / "new.txt").touch()
        assert (tmp_path / "model/old.txt").exists()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model", "new.txt"]


@given(lines=st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\n"))))
def test_lines_come_back_as_written(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "lines.txt"
    write_lines(path, lines)
    assert read_stored_lines(path) == lines
