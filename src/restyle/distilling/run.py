"""A whole run of `restyle distill`."""

import hashlib
import heapq
import math
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from restyle.api.joining import read
from restyle.api.results import TEACHER
from restyle.chat.brief import Brief, Request
from restyle.chat.client import Client
from restyle.chat.replies import Fault, vet
from restyle.chat.teacher import faults, rewrites, save_teacher
from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.distilling.student import FEWEST_PAIRS, Student
from restyle.store.corpus import CorpusInfo
from restyle.store.pairs import Pair, save_pairs
from restyle.text.tokens import Tokenizer

_PREVIEW = 3
"""Sentences that are rewritten in each style before the user is asked."""


def draw_sentences(texts: Iterable[str], count: int, seed: int) -> list[str]:
    """Different ones, in an order by their hashes. So a larger count or a longer file keeps most of the same."""
    found = (sentence for text in texts for _, sentence in read(text).sentences)
    sentences = {" ".join(text.encode(errors="replace").decode().split()) for text in found}
    if len(sentences) < FEWEST_PAIRS:
        raise RestyleError(f"The text has {len(sentences)} different sentences. A student needs hundreds at least.")
    return heapq.nsmallest(count, sentences, key=lambda text: hashlib.sha256(f"{seed} {text}".encode()).digest())


def distill(
    sentences: Sequence[str], source: str, brief: Brief, client: Client, student: Student, agree: Callable[[], bool]
) -> list[str]:
    """Return the lines of a summary. Only a preview is paid for before `agree` is called, if there is more to pay."""
    asked = [(sentence, to) for sentence in sentences for to in brief.styles]
    shown = asked[: _PREVIEW * len(brief.styles)]
    for (sentence, to), reply in zip(shown, client.ask([brief.request(*each) for each in shown]), strict=True):
        if to == asked[0][1]:
            tell(f"    {sentence}")
        answer = vet(sentence, reply)
        tell(f"  → {to}: " + (f"(dropped: {answer}) {reply.text:.200}" if isinstance(answer, Fault) else answer))
    if _tell_estimate(client, [brief.request(*each) for each in asked]) and not agree():
        return ["Stopped after the preview. Nothing more was sent."]

    answers = rewrites(client, brief, asked)
    tell(f"This run made {client.requests:,} requests, of {client.tokens:,} tokens.")
    answered = zip(asked, answers, strict=True)
    pairs = [Pair(sentence, text, source, to) for (sentence, to), text in answered if not isinstance(text, Fault)]
    kept, summary = student.learn(pairs, faults(answers), list(brief.styles))
    info = CorpusInfo(styles=list(brief.styles), tokenizer=Tokenizer(), training_text="none")
    save_teacher(student.out / TEACHER, info, brief)
    save_pairs(kept, student.out / TEACHER / "pairs.jsonl")
    (student.out / "pairs.jsonl").unlink(missing_ok=True)  # The user's text lies in one place only.
    return summary


def _tell_estimate(client: Client, requests: Sequence[Request]) -> bool:
    """Whether any is still to be paid for. The replies so far show how the server counts tokens."""
    known, limits = client.cache.find(requests), client.connection
    if not (unpaid := [request for request in requests if request.digest not in known]):
        return False
    paid = [request for request in requests if request.digest in known]
    rate = sum(reply.prompt_tokens for reply in known.values()) / sum(request.prompt_tokens for request in paid)
    prompts = math.ceil(rate * sum(request.prompt_tokens for request in unpaid))
    replies = math.ceil(len(unpaid) * fmean(reply.reply_tokens for reply in known.values()))
    tell(f"Still to send: {len(unpaid):,} requests, with about {prompts:,} tokens in and {replies:,} out.")
    tokens = math.inf if limits.max_tokens is None else limits.max_tokens
    if client.requests + len(unpaid) > limits.max_requests or client.tokens + prompts + replies > tokens:
        tell("warning: that is over --max-requests or --max-tokens, so this run will stop before it trains.")
    return True
