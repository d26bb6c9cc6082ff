import pytest

from restyle.core.errors import RestyleError
from restyle.data.files.texts import read_lines


@pytest.mark.parametrize(
    "text",
    ["a é\n\nb c\n", "a e\u0301\n\nb c", "\ufeffa é\r\n\r\nb c\r\n", "a é\r\rb c\r", " a\u00a0é \n \nb\u2028\x0cc\n"],
)
def test_files_as_people_save_them(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    assert read_lines(tmp_path / "a.txt") == ["a é", "", "b c"]


@pytest.mark.parametrize(("encoding", "message"), [("cp1252", "line 2: not UTF-8"), ("utf-16-le", "UTF-8")])
def test_other_encodings_are_refused_by_name(tmp_path, encoding, message):
    (tmp_path / "a.txt").write_bytes("one\ncafé\n".encode(encoding))
    with pytest.raises(RestyleError, match=f"a.txt.*{message}"):
        read_lines(tmp_path / "a.txt")
