"""Getting many replies: from the cache, or else from the server, several at a time and within the limits."""

import json
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cached_property
from typing import TYPE_CHECKING

from tqdm import tqdm

from restyle.chat.brief import Request
from restyle.chat.cache import Cache
from restyle.chat.connection import PREFIX, Connection
from restyle.chat.replies import Reply
from restyle.core.errors import RestyleError
from restyle.core.extras import needing_llm
from restyle.store.atomic import read_json

if TYPE_CHECKING:  # A run that is all in the cache does not wait for the library.
    from restyle.chat.server import Server

_PAUSE, _LONGEST_PAUSE = 0.25, 8
"""Seconds before asking again after an answer with no choice. They double each time."""


class Client:
    """The limits hold for its whole life."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self.cache = connection, Cache(connection.cache, connection.server)
        ledger = connection.ledger
        spent: list[int] = read_json(ledger) if ledger and ledger.exists() else [0, 0]
        self.requests, self.tokens = spent

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        replies = {} if self.connection.fresh else self.cache.find(requests)
        if missing := {each.digest: each for each in requests if each.digest not in replies}:
            if not self.connection.server:
                raise RestyleError(
                    f"No server is named, and the cache lacks {len(missing):,} of the large model's replies. "
                    f"Give its address as --server or {PREFIX}SERVER."
                )
            try:
                replies |= self._send(list(missing.values()))
            except RestyleError as error:
                raise RestyleError(f"{error} The replies so far are kept, and will not be asked for again.") from None
            finally:
                if self.connection.ledger:
                    self.connection.ledger.write_text(json.dumps([self.requests, self.tokens]))
        return [replies[each.digest] for each in requests]

    @cached_property
    def _server(self) -> "Server":
        with needing_llm():
            from restyle.chat.server import Server

        return Server(self.connection)

    def _send(self, requests: list[Request]) -> dict[str, Reply]:
        """After an error or an interruption, the requests in flight still finish and are kept."""
        waiting, replies = deque((request, 0) for request in requests), dict[str, Reply]()
        flying: dict[Future[Reply | None], tuple[Request, int]] = {}
        server, size = self._server, self.connection.concurrency
        bar = tqdm(total=len(requests), desc="large model", leave=False, disable=None, delay=2)
        with bar, ThreadPoolExecutor(size) as pool:
            while waiting or flying:
                limit = waiting and self._limit([waiting[0][0], *(request for request, _ in flying.values())])
                if waiting and not limit and len(flying) < size:
                    self.requests += 1
                    flying[pool.submit(self._fetch, server, *waiting[0])] = waiting[0]
                    waiting.popleft()
                    continue
                if not flying:
                    raise RestyleError(f"Stopped at the limit of {limit}, with {len(waiting):,} replies to go.")
                for future in wait(flying, return_when=FIRST_COMPLETED).done:
                    request, tries = flying.pop(future)
                    if reply := future.result():
                        replies[request.digest] = reply
                        self.tokens += reply.prompt_tokens + reply.reply_tokens
                        bar.update()
                    elif tries < self.connection.retries:
                        self.tokens += request.prompt_tokens
                        waiting.appendleft((request, tries + 1))
                    else:
                        raise RestyleError(
                            f"{self.connection.server} keeps answering with no choices, or breaking off. Check its log."
                        )
        return replies

    def _fetch(self, server: "Server", request: Request, tries: int) -> Reply | None:
        time.sleep(tries and min(_PAUSE * 2 ** (tries - 1), _LONGEST_PAUSE))
        if (reply := server.ask(request)) and not self.connection.fresh:
            self.cache.add(request, reply)
        return reply

    def _limit(self, unpaid: list[Request]) -> str | None:
        """The limit that one more request could pass, if every reply that is awaited were as long as it may be."""
        requests, tokens = self.connection.max_requests, self.connection.max_tokens
        if self.requests >= requests:
            return f"{requests:,} requests (--max-requests, {PREFIX}MAX_REQUESTS)"
        most = self.tokens + sum(request.prompt_tokens + request.reply_tokens for request in unpaid)
        return f"{tokens:,} tokens (--max-tokens, {PREFIX}MAX_TOKENS)" if tokens is not None and most > tokens else None
