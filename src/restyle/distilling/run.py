"""A whole run of `restyle distill`."""

import hashlib
import heapq
import math
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from restyle.api.joining import read
from restyle.chat.brief import Brief, Request
from restyle.chat.client import Client
from restyle.chat.replies import Fault, vet
from restyle.chat.teacher import TEACHER, faults, listed, rewrites, save_private_examples, save_teacher
from restyle.core.errors import RestyleError
from restyle.core.terminal import tell
from restyle.distilling.student import FEWEST_PAIRS, Student
from restyle.documents.passages import Passage, split_passages
from restyle.store.corpus import CorpusInfo
from restyle.store.pairs import Pair, save_pairs
from restyle.store.private import private_folder
from restyle.text.tokens import Tokenizer

_PREVIEW = 3
"""Sentences that are rewritten in each style before the user is asked."""


def draw_sentences(texts: Iterable[str | Passage], count: int, seed: int) -> list[str]:
    """Different ones, in an order by their hashes. So a larger count or a longer file keeps most of the same."""
    passages = (each for text in texts for each in ([text] if isinstance(text, Passage) else split_passages(text)))
    found = (sentence for passage in passages for _, sentence in read(passage).sentences)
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
    previews = list[str | Fault]()
    for (sentence, to), reply in zip(shown, client.ask([brief.request(*each) for each in shown]), strict=True):
        if to == asked[0][1]:
            tell(f"    {sentence}")
        previews.append(answer := vet(sentence, reply, opinion=brief.is_opinion(to)))
        tell(f"  → {to}: " + (f"(dropped: {answer}) {reply.text:.200}" if isinstance(answer, Fault) else answer))
    for place, to in enumerate(brief.styles):
        if (dropped := faults(own := previews[place :: len(brief.styles)])).total() == len(own):
            raise RestyleError(
                f"Every reply of the preview for '{to}' was dropped ({listed(dropped)}), so nothing more was sent. "
                "Describe the style otherwise, give --examples, or ask another model. For a model that reasons, raise "
                "llm.reply_tokens in --params. Another --seed tries other sentences."
            )
    if _tell_estimate(client, [brief.request(*each) for each in asked]) and not agree():
        return ["Stopped after the preview. Nothing more was sent."]

    answers = rewrites(client, brief, asked)
    tell(f"This run made {client.requests:,} requests, of {client.tokens:,} tokens.")
    answered = zip(asked, answers, strict=True)
    pairs = [Pair(sentence, text, source, to) for (sentence, to), text in answered if not isinstance(text, Fault)]
    kept, summary = student.learn(pairs, faults(answers), list(brief.styles))
    info = CorpusInfo(styles=list(brief.styles), tokenizer=Tokenizer(), training_text="none")
    save_teacher(student.out / TEACHER, info, brief.model_copy(update={"examples": []}))
    save_private_examples(student.out, brief.examples)
    save_pairs(kept, private_folder(student.out) / "pairs.jsonl")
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
