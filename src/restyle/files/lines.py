"""Text files with one sentence a line."""

import unicodedata
from collections.abc import Mapping, Sized
from pathlib import Path

from restyle.core.errors import RestyleError


def read_lines(path: Path, encoding: str = "utf-8-sig") -> list[str]:
    """Every line, empty ones too, with runs of white space as one space. LF, CRLF and CR all end a line."""
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise RestyleError(f"{path}, line {line}: not {error.encoding.upper()} text. Save the file as UTF-8.") from None
    except OSError as error:
        raise RestyleError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if "\0" in text:
        raise RestyleError(f"{path} holds NUL bytes, as UTF-16 and binary files do. Save the file as UTF-8.")
    text = unicodedata.normalize("NFC", text)  # An accent is the same however it was saved.
    # str.splitlines would also split at form feeds and U+2028, and so put parallel files out of step.
    return [" ".join(line.split()) for line in text.removesuffix("\n").split("\n")] if text else []


def require_same_length(files: Mapping[Path, Sized]) -> None:
    """Refuse files that should match line for line and do not."""
    (first, expected), *others = files.items()
    for path, lines in others:
        if len(lines) != len(expected):
            raise RestyleError(
                f"{path} has {len(lines)} lines and {first} has {len(expected)}. They must match line for line: "
                "keep an empty line where there is no text, and remove any extra ones."
            )
