"""The errors that a user can fix: bad input, a failed download, or an extra that is not installed."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from restyle.core.terminal import printable


class RestyleError(Exception):
    """An error in the input or the set-up. The message names the cause and says what to do."""


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End the process with one line on standard error, and no traceback, for a problem outside the code."""
    try:
        yield
    except (RestyleError, OSError) as error:
        sys.exit(f"error: {printable(str(error))}")


def style_index(styles: Sequence[str], style: str) -> int:
    """Return the position of `style`, or an error that lists the known styles."""
    if style not in styles:
        raise RestyleError(f"Unknown style '{style}'. Choose one of: {', '.join(styles)}.")
    return styles.index(style)


class DownloadError(RestyleError):
    """The same command may succeed later, so the work that it has done is worth keeping."""


def is_network_failure(error: BaseException) -> bool:
    """Return whether a download failed for the network. The errors of httpx and httpx2 are no OSErrors."""
    return any(kind.__name__ == "HTTPError" and kind.__module__.startswith("httpx") for kind in type(error).__mro__)


@contextmanager
def naming_network_failures() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not is_network_failure(error):
            raise
        raise DownloadError(
            f"A download failed ({type(error).__name__}: {' '.join(str(error).split()):.150}). Check the network and "
            "any proxy, and run the command again. The files that arrived whole are kept."
        ) from None


_SCORE = {"huggingface_hub", "onnx", "py3langid", "safetensors"}
EXTRAS = {
    "llm": {"openai"},
    "score": _SCORE,
    "tables": {"lxml", "openpyxl", "pyarrow"},
    "pipeline": {
        *("faiss", "fasttext", "filelock", "jinja2", "joblib", "kenlm", "matplotlib", "openpyxl", "ot", "pandas"),
        *("psutil", "requests", "scipy", "sentence_transformers", "sklearn", "statsmodels", "torch", "transformers"),
        *_SCORE,
    },
}
"""The modules that each extra of pyproject.toml brings, and the base install leaves out."""


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Say how to install the extra, if the block imports one of its libraries and that is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] not in EXTRAS[extra]:
            raise
        advice = f"Install the extra that brings it: pip install '.[{extra}]' in restyle's folder."
        raise RestyleError(f"This needs {error.name}, which the base install leaves out. {advice}") from None
