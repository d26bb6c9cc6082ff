"""One request to a server. The client library retries a timeout, a 429 after its Retry-After, and a 5xx."""

import os
import re
from contextlib import suppress
from typing import Any

import openai
from pydantic import BaseModel, ValidationError

from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.methods.llm.connection import PREFIX, Connection
from restyle.methods.llm.prompt import Request, guess_tokens
from restyle.methods.llm.replies import BROKEN_OFF, TOO_LONG, Reply

_SHORTEST_SECRET = 8
"""Local servers take any word for a key, and such a word may stand in a reply."""
_ADVICE = {
    401: f"Check {PREFIX}KEY",
    403: f"Check {PREFIX}KEY",
    404: "Check the model's name, and the address, which mostly ends in /v1",
    429: f"Wait or check your quota, or lower {PREFIX}CONCURRENCY",
}
_ABOUT_THE_TEXT = ("content_filter", "content_policy_violation", "invalid_prompt", "context_length_exceeded")
"""The codes of errors that turn down one sentence, and not every request."""
_OUTPUT_LIMIT = re.compile(r"(?:max_tokens|output limit).{0,40}\breached")
"""OpenAI's error where a model's reasoning used up the reply's tokens. It has no code."""
_BROKEN = 599
"""A status that no server uses."""
_HARMLESS = "The meeting is at noon."


class _Part(BaseModel):
    type: str = "text"
    text: str | None = None
    refusal: str | None = None


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    def parts(self) -> list[_Part]:
        """Return the parts of the reply. Those of other types than these two hold a model's reasoning."""
        parts = self.content if isinstance(self.content, list) else [_Part(text=self.content)]
        return [
            _Part(type="refusal", refusal=self.refusal),
            *(part for part in parts if part.type in ("text", "refusal")),
        ]


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    """The parts that are read. The library checks none."""

    choices: list[_Choice] | None = None
    usage: _Usage | None = None


def _mark_broken(response: Any) -> None:
    """Make an answer that has no choice, or was broken off, count as a 5xx. The library then asks again."""
    if response.is_success:
        with suppress(ValidationError):
            choices = _Completion.model_validate_json(response.read()).choices
            if not choices or (choices[0].finish_reason or "").lower() in BROKEN_OFF:
                response.status_code = _BROKEN


class Server:
    def __init__(self, connection: Connection) -> None:
        assert connection.server
        self._address, self._key = connection.server, connection.key.get_secret_value() if connection.key else ""
        if self._address.startswith("http:") and not connection.is_local:
            tell(f"warning: {self._address} is not https, so your text and key travel in the clear.")
        # The library's own variables belong to one provider, and must not reach another. Nor may text reach a host
        # that the user did not name, by a redirect or, on its way to this machine, by a proxy.
        foreign = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        headers: dict[str, Any] = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *foreign], openai.omit)
        self._client = openai.OpenAI(
            base_url=self._address,
            api_key=self._key or "none",
            default_headers=headers | {"Authorization": f"Bearer {self._key or 'none'}"},
            timeout=connection.timeout,
            max_retries=connection.retries,
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=not connection.is_local, event_hooks={"response": [_mark_broken]}
            ),
        )
        self._refused = set[str]()
        """Parameters that this server's model does not take."""

    def ask(self, request: Request) -> Reply:
        try:
            completion = _Completion.model_validate_json(self._post(request))
        except ValidationError:
            raise RestyleError(
                f"{self._address} does not answer in the OpenAI chat protocol. {_ADVICE[404]}."
            ) from None
        except openai.APIStatusError as error:
            if error.status_code == _BROKEN:
                raise RestyleError(
                    f"{self._address} keeps answering with no choices, or breaking off. Check its log."
                ) from None
            if error.status_code == 400 and _OUTPUT_LIMIT.search(error.message):
                return Reply("", "length", request.prompt_tokens, request.reply_tokens)
            if error.code in _ABOUT_THE_TEXT:
                return Reply("", "refusal", request.prompt_tokens)
            # Servers have many other words for it, so the test is whether this one takes a harmless sentence.
            is_rejected = error.status_code in (400, 413, 422, 451) and request != request.about(_HARMLESS)
            if is_rejected:
                other = self.ask(request.about(_HARMLESS))
                return Reply("", "refusal", request.prompt_tokens + other.prompt_tokens, other.reply_tokens)
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            cause = f"HTTP {error.status_code} ({' '.join(self._hidden(str(said)).split()):.300})"
            advice = _ADVICE.get(error.status_code, "Check the server and the model's name")
            raise RestyleError(f"{self._address} answered {cause}. {advice}.") from None
        except openai.APITimeoutError:
            advice = f"Raise {PREFIX}TIMEOUT, or lower {PREFIX}CONCURRENCY"
            raise RestyleError(f"{self._address} did not answer in time. {advice}.") from None
        except openai.APIConnectionError:
            raise RestyleError(f"Cannot reach {self._address}. Check the address, and that the server runs.") from None
        assert completion.choices
        choice, usage = completion.choices[0], completion.usage or _Usage()
        finish = self._hidden(choice.finish_reason or "stop").lower()
        parts = (choice.message or _Message()).parts()
        refusal = "".join(part.refusal or "" for part in parts)
        text = self._hidden(refusal or "".join(part.text or "" for part in parts))
        return Reply(
            text,
            "refusal" if refusal else "length" if finish in TOO_LONG else finish,
            usage.prompt_tokens or request.prompt_tokens,
            usage.completion_tokens or guess_tokens(text),
        )

    def _post(self, request: Request) -> bytes:
        """Post one request. OpenAI's reasoning models want the newer name of `max_tokens`, and no temperature."""
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        options: dict[str, Any] = {limit: request.reply_tokens, "temperature": request.temperature}
        options = {name: value for name, value in options.items() if name not in self._refused}
        try:
            create = self._client.chat.completions.with_raw_response.create
            return bytes(create(model=request.model, messages=request.messages, **options).content)
        except openai.BadRequestError as error:
            if error.param not in options.keys() & {"max_tokens", "temperature"} or _OUTPUT_LIMIT.search(error.message):
                raise
            self._refused.add(str(error.param))
            return self._post(request)

    def _hidden(self, text: str) -> str:
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text
