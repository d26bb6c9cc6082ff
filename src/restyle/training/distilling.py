"""`restyle distill`: from unlabelled text and a style in words to a small model, by way of a large one."""

import hashlib
import heapq
import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean

import regex

from restyle.api.joining import split_sentences
from restyle.core.errors import RestyleError
from restyle.core.storage import private_folder
from restyle.core.terminal import tell
from restyle.data.corpora.own import read_pairs_file
from restyle.data.corpora.settings import FilesData
from restyle.data.corpus import CorpusInfo, Pair, save_pairs
from restyle.methods.llm.client import Client
from restyle.methods.llm.model import TEACHER, faults, listed, rewrites, save_private_examples, save_teacher
from restyle.methods.llm.prompt import Prompt, PromptExample, Request
from restyle.methods.llm.replies import Fault, check_reply
from restyle.text.documents.passages import Passage, split_passages
from restyle.text.styles import cell_style
from restyle.text.tokens import Tokenizer
from restyle.training.run import TrainOptions
from restyle.training.student import FEWEST_PAIRS, train_student

_NAMED = regex.compile(r"\s*([\w-][\w -]*+)\s*=(.*)", regex.DOTALL)
_LONGEST_NAME = 40
_MOST_EXAMPLES = 20
"""Each style may have this many, since every request is charged for them all."""


def read_styles(given: Sequence[str], source: str) -> dict[str, str]:
    """Parse styles given as NAME=WORDS, or as words that are also the name. `source` is the user's own style."""
    styles: dict[str, str] = {}
    for text in given:
        label, words = match.groups() if (match := _NAMED.fullmatch(text)) else (text, text)
        name = cell_style(label)
        if not name or len(name) > _LONGEST_NAME or not words.strip():
            example = '--style "formal=polite business English"'
            raise RestyleError(f"Cannot read --style '{text[:40]}'. Give a short name and then the words: {example}.")
        if name in (*styles, source):
            raise RestyleError(f"Two styles are called '{name}'. Give each --style, and --from, a name of its own.")
        styles[name] = " ".join(words.encode(errors="replace").decode().split())
    return styles


def read_examples(path: Path, styles: Sequence[str], encoding: str) -> list[PromptExample]:
    """Read a table of pairs. With several styles, its column `to` says which each is of."""
    pairs = list(read_pairs_file(FilesData(source="files", path=str(path), encoding=encoding)))
    shown = [
        PromptExample(source=one.source, target=one.target, to=one.to or styles[0] * (len(styles) == 1))
        for one in pairs
    ]
    if not shown:
        raise RestyleError(f"{path} has no row with both a source and a target.")
    for example in shown:
        if example.to not in styles:
            raise RestyleError(f"{path}: '{example.source[:40]}' needs one of {', '.join(styles)} in the column to.")
    if max(sum(example.to == style for example in shown) for style in styles) > _MOST_EXAMPLES:
        advice = "Keep a few, or learn from them all with `restyle train`"
        raise RestyleError(f"{path} has over {_MOST_EXAMPLES} examples of a style, each paid for each time. {advice}.")
    return shown


_PREVIEW = 3
"""Sentences that are rewritten in each style before the user is asked."""


def draw_sentences(texts: Iterable[str | Passage], count: int, seed: int) -> list[str]:
    """Draw different sentences in the order of their hashes, so a larger count or file keeps most of the same."""
    passages = (each for text in texts for each in ([text] if isinstance(text, Passage) else split_passages(text)))
    found = (sentence for passage in passages for _, sentence in split_sentences(passage).sentences)
    sentences = {" ".join(text.encode(errors="replace").decode().split()) for text in found}
    if len(sentences) < FEWEST_PAIRS:
        raise RestyleError(f"The text has {len(sentences)} different sentences. A student needs hundreds at least.")
    return heapq.nsmallest(count, sentences, key=lambda text: hashlib.sha256(f"{seed} {text}".encode()).digest())


def distill(
    sentences: Sequence[str],
    source: str,
    prompt: Prompt,
    client: Client,
    student: TrainOptions,
    seed: int,
    agree: Callable[[], bool],
) -> list[str]:
    """Return the lines of a summary. Only a preview is paid for before `agree` is called, if there is more to pay."""
    asked = [(sentence, to) for sentence in sentences for to in prompt.styles]
    shown = asked[: _PREVIEW * len(prompt.styles)]
    previews = list[str | Fault]()
    for (sentence, to), reply in zip(shown, client.ask([prompt.request(*each) for each in shown]), strict=True):
        if to == asked[0][1]:
            tell(f"    {sentence}")
        previews.append(answer := check_reply(sentence, reply, opinion=prompt.is_opinion(to)))
        tell(f"  → {to}: " + (f"(dropped: {answer}) {reply.text:.200}" if isinstance(answer, Fault) else answer))
    for place, to in enumerate(prompt.styles):
        if (dropped := faults(own := previews[place :: len(prompt.styles)])).total() == len(own):
            raise RestyleError(
                f"Every reply of the preview for '{to}' was dropped ({listed(dropped)}), so nothing more was sent. "
                "Describe the style otherwise, give --examples, or ask another model. For a model that reasons, raise "
                "llm.reply_tokens in --params. Another --seed tries other sentences."
            )
    if _tell_estimate(client, [prompt.request(*each) for each in asked]) and not agree():
        return ["Stopped after the preview. Nothing more was sent."]

    answers = rewrites(client, prompt, asked)
    tell(f"This run made {client.requests:,} requests, of {client.tokens:,} tokens.")
    answered = zip(asked, answers, strict=True)
    pairs = [Pair(sentence, text, source, to) for (sentence, to), text in answered if not isinstance(text, Fault)]
    kept, summary = train_student(student, pairs, faults(answers), list(prompt.styles), seed)
    info = CorpusInfo(styles=list(prompt.styles), tokenizer=Tokenizer(), training_text="none")
    save_teacher(student.out / TEACHER, info, prompt.model_copy(update={"examples": []}))
    save_private_examples(student.out, prompt.examples)
    save_pairs(kept, private_folder(student.out) / "pairs.jsonl")
    return summary


def _tell_estimate(client: Client, requests: Sequence[Request]) -> bool:
    """Print the cost, and return whether any is still to pay. The replies so far show how the server counts tokens."""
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
