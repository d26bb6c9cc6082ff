"""Which server to ask, and how much. It all comes from the environment, and none of it is ever saved."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt, SecretStr, ValidationError, field_validator

from restyle.core.errors import RestyleError
from restyle.core.params import Schema

PREFIX = "RESTYLE_LLM_"


class Connection(Schema):
    """Each field is the variable of that name, in capitals after `PREFIX`."""

    server: str | None = None
    """None sends nothing, and answers only from the cache."""
    key: SecretStr | None = None
    max_requests: NonNegativeInt = 10_000
    max_tokens: NonNegativeInt | None = None
    concurrency: PositiveInt = 4
    timeout: PositiveFloat = 120
    retries: NonNegativeInt = 5
    cache: Path | None = None
    fresh: bool = False
    """Ask even where the cache has a reply, as a benchmark must."""
    ledger: Path | None = None
    """A file of the requests and tokens spent so far, by which processes that run in turn share the limits."""

    @field_validator("server")
    @classmethod
    def _is_plain_address(cls, server: str) -> str:
        parts = urlsplit(server)
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError(f"it must hold no password or query. Put the key in {PREFIX}KEY")
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or " " in server:
            raise ValueError("it must be an address such as http://localhost:8000/v1")
        return server.rstrip("/").removesuffix("/chat/completions")

    @field_validator("key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr) -> SecretStr:
        if not (key.get_secret_value().isascii() and key.get_secret_value().isprintable()):
            raise ValueError("it has a character that no key has. Copy it again")
        return key

    @classmethod
    def from_environment(cls, **given: object) -> "Connection":
        """Read the connection from the environment. A field that is `given`, and not None, wins over its variable."""
        found = {name: os.environ.get(PREFIX + name.upper(), "").strip() for name in cls.model_fields}
        found |= {name: str(value).strip() for name, value in given.items() if value is not None}
        try:
            return cls.model_validate({name: value for name, value in found.items() if value}, strict=False)
        except ValidationError as error:  # The value is left out of the message, since it may be a secret.
            name, cause = str(error.errors()[0]["loc"][0]), error.errors()[0]["msg"].removeprefix("Value error, ")
            option = "--server or " * (name == "server")
            raise RestyleError(f"{option}{PREFIX}{name.upper()} is wrong: {cause}.") from None

    @property
    def is_local(self) -> bool:
        return urlsplit(self.server or "").hostname in ("localhost", "127.0.0.1", "::1")
