"""Getting many replies: from the cache, or else from the server, several at a time and within the limits."""

import json
from collections import deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cached_property
from typing import TYPE_CHECKING

from tqdm import tqdm

from restyle.core.errors import RestyleError, needing
from restyle.core.storage import read_json
from restyle.methods.llm.cache import ReplyCache
from restyle.methods.llm.connection import PREFIX, Connection
from restyle.methods.llm.prompt import Request
from restyle.methods.llm.replies import Reply

if TYPE_CHECKING:  # A run that is all in the cache does not wait for the library.
    from restyle.methods.llm.server import Server


class Client:
    """The limits hold for its whole life."""

    def __init__(self, connection: Connection) -> None:
        self.connection, self.cache = connection, ReplyCache(connection.cache, connection.server)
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
        with needing("llm"):
            from restyle.methods.llm.server import Server

        return Server(self.connection)

    def _send(self, requests: list[Request]) -> dict[str, Reply]:
        """Send the requests. After an error or an interruption, those in flight still finish and are kept."""
        waiting, flying, replies = deque(requests), dict[Future[Reply], Request](), dict[str, Reply]()
        server, size = self._server, self.connection.concurrency
        bar = tqdm(total=len(requests), desc="large model", leave=False, disable=None, delay=2)
        with bar, ThreadPoolExecutor(size) as pool:
            while waiting or flying:
                limit = waiting and self._limit([waiting[0], *flying.values()])
                if waiting and not limit and len(flying) < size:
                    self.requests += 1
                    request = waiting.popleft()
                    flying[pool.submit(self._fetch, server, request)] = request
                    continue
                if not flying:
                    raise RestyleError(f"Stopped at the limit of {limit}, with {len(waiting):,} replies to go.")
                for future in wait(flying, return_when=FIRST_COMPLETED).done:
                    replies[flying.pop(future).digest] = reply = future.result()
                    self.tokens += reply.prompt_tokens + reply.reply_tokens
                    bar.update()
        return replies

    def _fetch(self, server: "Server", request: Request) -> Reply:
        reply = server.ask(request)
        if not self.connection.fresh:
            self.cache.add(request, reply)
        return reply

    def _limit(self, unpaid: list[Request]) -> str | None:
        """Name the limit that one more request could pass, if every awaited reply were as long as it may be."""
        requests, tokens = self.connection.max_requests, self.connection.max_tokens
        if self.requests >= requests:
            return f"{requests:,} requests (--max-requests, {PREFIX}MAX_REQUESTS)"
        most = self.tokens + sum(request.prompt_tokens + request.reply_tokens for request in unpaid)
        return f"{tokens:,} tokens (--max-tokens, {PREFIX}MAX_TOKENS)" if tokens is not None and most > tokens else None
