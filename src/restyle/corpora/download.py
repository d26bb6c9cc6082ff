"""Verified downloads of the public files in `sources.tsv`."""

import csv
import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import requests

from restyle.core.errors import RestyleError

ORIGIN = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Source:
    """A file at a fixed commit of a GitHub repository. `sha256` is "-" where only its git blob id is known."""

    repository: str
    commit: str
    path: str
    git_blob: str
    sha256: str

    @property
    def name(self) -> str:
        """Its place in a mirror, and among the fetched files."""
        return f"{self.repository}/{self.path}"

    def matches(self, content: bytes) -> bool:
        if self.sha256 != "-":
            return hashlib.sha256(content).hexdigest() == self.sha256
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == self.git_blob


@cache
def sources() -> dict[str, Source]:
    """Every known file, by name."""
    with Path(__file__).with_name("sources.tsv").open(encoding="utf-8") as stream:
        return {source.name: source for source in (Source(**row) for row in csv.DictReader(stream, delimiter="\t"))}


def download(wanted: Iterable[Source], folder: Path) -> None:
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
    response = requests.get(place, timeout=60)
    response.raise_for_status()
    return bytes(response.content)


def _cause(error: OSError) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP {error.response.status_code}"
    return "no connection" if isinstance(error, requests.RequestException) else str(error.strerror)
