"""Naming a failure of the network that the Hugging Face libraries let through, once their own retries are spent."""

from collections.abc import Iterator
from contextlib import contextmanager

from restyle.core.errors import RestyleError


class DownloadError(RestyleError):
    """The same command may succeed later, so the work that it has done is worth keeping."""


def is_network_failure(error: BaseException) -> bool:
    """The errors of their HTTP client, httpx or httpx2 by version, are no OSErrors."""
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
