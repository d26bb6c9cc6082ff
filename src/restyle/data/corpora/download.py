"""Verified downloads of the public files in `sources.tsv`.

`python -m restyle.data.corpora.download FOLDER` fetches them all, which makes FOLDER a mirror.
"""

import csv
import errno
import hashlib
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter, Retry

from restyle.core.errors import RestyleError, exit_on_error

ORIGIN = "https://raw.githubusercontent.com"
_SOURCES = Path(__file__).parents[2] / "corpora" / "sources.tsv"
"""Every stored params.yaml names this path, so it cannot move."""
_RETRY = Retry(total=4, backoff_factor=0.5, status_forcelist=(408, 429, 500, 502, 503, 504), raise_on_status=False)
_READS = 3
"""`Retry` covers a request up to its answer's headers, and not a file that breaks off after them."""


@dataclass(frozen=True)
class PinnedFile:
    """A file at a fixed commit of a GitHub repository. `sha256` is "-" where only its git blob id is known."""

    repository: str
    commit: str
    path: str
    git_blob: str
    sha256: str

    @property
    def name(self) -> str:
        """The file's place in a mirror, and among the fetched files."""
        return f"{self.repository}/{self.path}"

    def matches(self, content: bytes) -> bool:
        if self.sha256 != "-":
            return hashlib.sha256(content).hexdigest() == self.sha256
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == self.git_blob


@cache
def sources() -> dict[str, PinnedFile]:
    """Return every known file, by name."""
    with _SOURCES.open(encoding="utf-8") as stream:
        return {source.name: source for source in (PinnedFile(**row) for row in csv.DictReader(stream, delimiter="\t"))}


def download(wanted: Iterable[PinnedFile], folder: Path) -> None:
    """Put each file at `folder/NAME`, from RESTYLE_MIRROR where that is set, else from GitHub."""
    mirror = os.environ.get("RESTYLE_MIRROR", "").rstrip("/")
    for source in wanted:
        if mirror:
            place = f"{mirror}/{source.name}"
            advice = f"Put the file at that place in RESTYLE_MIRROR, or unset the variable to use {ORIGIN}."
        else:
            place = f"{ORIGIN}/{source.repository}/{source.commit}/{source.path}"
            advice = "Check the network, or set RESTYLE_MIRROR to a folder or URL laid out as OWNER/REPOSITORY/PATH."
        try:
            content = _read(place)
        except OSError as error:
            raise RestyleError(f"Cannot fetch {place} ({_cause(error)}). {advice}") from None
        if not source.matches(content):
            raise RestyleError(
                f"{place} has the wrong checksum. It must be a byte-exact copy of {source.path} at commit "
                f"{source.commit} of {source.repository}: fetch it again, with no conversion of line ends."
            )
        (folder / source.name).parent.mkdir(parents=True, exist_ok=True)
        (folder / source.name).write_bytes(content)


def _read(place: str) -> bytes:
    if not place.startswith(("http://", "https://")):
        return Path(place.removeprefix("file://")).expanduser().read_bytes()
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
        for _ in range(_READS):
            response = session.get(place, timeout=60, stream=True)
            response.raise_for_status()
            with suppress(requests.RequestException):
                return bytes(response.content)
    raise ConnectionError(errno.ECONNRESET, f"it broke off {_READS} times")


def _cause(error: OSError) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP {error.response.status_code}"
    return "no connection" if isinstance(error, requests.RequestException) else str(error.strerror)


if __name__ == "__main__":
    with exit_on_error():
        if len(sys.argv) != 2:
            raise RestyleError("Name the folder to fill: python -m restyle.data.corpora.download FOLDER")
        download(sources().values(), Path(sys.argv[1]))
