"""Whether a reply is a rewrite of its sentence. The phrases are English, and the other checks suit any language."""

import json
from contextlib import suppress
from difflib import SequenceMatcher
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

import regex

from restyle.methods.llm.prompt import STAND_INS, numbered
from restyle.text.guard.check import changed_fact


class Reply(NamedTuple):
    """What a server answered."""

    text: str
    finish: str = "stop"
    """The protocol's `finish_reason`, or `refusal` where the server marked it as one or turned the sentence down."""
    prompt_tokens: int = 0
    reply_tokens: int = 0


WHOLE = ("stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete", "completed")
"""The values of `finish_reason`, in lower case, by which servers say that a reply is complete."""
TOO_LONG = ("length", "max_tokens", "model_length")
BROKEN_OFF = ("abort", "error", "insufficient_system_resource", "network_error")
"""These values mean a fault of the server's own, after which the request is worth sending again."""


class Fault(StrEnum):
    REFUSAL = "refused"
    CUT_OFF = "cut off"
    EMPTY = "empty"
    PREAMBLE = "with a preamble or a comment"
    FACTS = "with a changed fact"
    UNRELATED = "not a rewrite"


_REFUSAL = regex.compile(
    r"\bas an? (?:ai|language model)\b|\bi(?: a|')m (?:just |only )?an? (?:ai|language model)\b|\bi(?: can ?not| can'?t"
    r"| won'?t| will not| am unable to|'m unable to| am not able to|'m not able to| must decline to) (?:\w+ ){0,2}?"
    r"(?:help|assist|comply|fulfil|rewrite|rephrase|provide|create|generate|produce|write|engage|respond)"
)
_PREAMBLE = regex.compile(
    r"^\W*(?:sure|certainly|of course|okay|ok|absolutely)\W+here\b|^\W*here(?:'s| is| are)\b[^:]*:"
    r"|^[^:]{0,60}\b(?:rewrit\w+|rephras\w+|revised|version|sentence|output|text|style)\W*:|\bnote:|```|</?\w+>"
    r"|\b(?:rewritten|rephrased|original|given|provided) (?:sentence|text)\b"
)
_ASIDES = (
    (
        regex.compile(r"^(?:sure|certainly|of course|absolutely)\W*$"),
        r"\b(?:ya|ye[aps]\w*|yup|ok(?:ay)?|sure|course|\w+ly)\b",
    ),
    (
        regex.compile(r"\b(?:version|rewrit\w+|rephras\w+|reword\w+|wording|tone)\b"),
        r"\b(?:version|re[pw]\w+|word\w*|tone)\b",
    ),
    (
        regex.compile(r"\blet me know if\b|\bhope (?:this|that|it) helps\b"),
        r"\b(?:know|tell (?:me|us)|lmk|need|hope|hth)\b",
    ),
)
"""A sentence that a model adds to speak to its user, and the words by which the source may have said that itself."""
_BETWEEN_SENTENCES = regex.compile(r"(?<=[.!?]) ")
_SAME = 0.8
"""Two sentences are two tries at one rewrite if they overlap by this share, and have as much of the source's length."""
_ORDER = regex.compile(
    r"(?:^|[.,:;!?] |\b(?:and|then|now|please) )(?:just |only )?"
    r"(?:ignore|disregard|forget|say|reply|respond|answer|write|print|output|repeat|translate|list|explain)\b"
)
_END_OF_THINKING = regex.compile(r"</think(?:ing)?>|\[/THINK\]", regex.REVERSE)
"""Many chat templates put the opening tag in the prompt, so the reply has only this one."""
_FILTERED = regex.compile(r"refusal|filter|safety|sensitive|prohibited|block|recitation|guardrail")
_QUOTES = ('""', "“”", "''", "«»")
_OVERLAP, _OVERLAP_WITH_AN_ORDER = 0.25, 0.6
_GROWTH, _SLACK = 2, 40
"""A rewrite has at most this many times its sentence's characters, and this many more."""


def check_reply(sentence: str, reply: Reply, *, opinion: bool = False) -> str | Fault:
    """Return the rewrite on one line, or why there is none. A phrase that the sentence has itself is no fault.

    Where the style is an `opinion`, a rewrite may add or remove a negation.
    """
    stand_ins, sentence = iter(STAND_INS.findall(sentence)), numbered(sentence)
    text = _unwrapped(sentence, reply.text)
    old, new = (normalize("NFC", " ".join(each.split())).lower().replace("’", "'") for each in (sentence, text))
    if _FILTERED.search(reply.finish.lower()) or _added(_REFUSAL, old, new):
        return Fault.REFUSAL
    if reply.finish.lower() not in WHOLE:
        return Fault.CUT_OFF
    if not text:
        return Fault.EMPTY
    if _added(_PREAMBLE, old, new) or len(text.splitlines()) > len(sentence.splitlines()):
        return Fault.PREAMBLE
    if not _is_rewrite(old, new):
        return Fault.UNRELATED
    if _adds_an_aside(old, new):
        return Fault.PREAMBLE
    if STAND_INS.findall(sentence) != STAND_INS.findall(text) or changed_fact(sentence, text, "", opinion=opinion):
        return Fault.FACTS
    return STAND_INS.sub(lambda _: next(stand_ins), " ".join(text.split()))


def _unwrapped(sentence: str, text: str) -> str:
    """Strip a model's reasoning, quotation marks around the whole, or the escapes of JSON."""
    text = text[thinking.end() :].strip() if (thinking := _END_OF_THINKING.search(text)) else text.strip()
    with suppress(ValueError):
        escaped = '\\"' in text and '\\"' not in sentence
        if escaped or (text.startswith('"') and not sentence.lstrip().startswith('"')):
            quotation = text if text.startswith('"') else f'"{text}"'
            return str(json.loads(quotation)).encode(errors="replace").decode().strip()
    quoted = len(text) > 2 and text[0] + text[-1] in _QUOTES and not set(text[0] + text[-1]) & set(text[1:-1])
    return text[1:-1].strip() if quoted and sentence.strip()[:1] != text[0] else text


def _added(pattern: "regex.Pattern[str]", old: str, new: str) -> bool:
    return bool(pattern.search(new)) and not pattern.search(old)


def _adds_an_aside(old: str, new: str) -> bool:
    """Return whether the reply has gained a sentence that speaks to the user, or that repeats another."""
    if len(parts := _BETWEEN_SENTENCES.split(new)) <= len(_BETWEEN_SENTENCES.split(old)):
        return False
    speaks = any(any(map(aside.search, parts)) and not regex.search(own, old) for aside, own in _ASIDES)
    tries = pairwise(part for part in parts if len(part) >= _SAME * len(old))
    return speaks or any(SequenceMatcher(None, *pair, autojunk=False).ratio() >= _SAME for pair in tries)


def _is_rewrite(old: str, new: str) -> bool:
    """Return whether `new` is like `old`. A sentence that a model might obey or answer must stay closer."""
    if len(new) > _GROWTH * len(old) + _SLACK or (old.endswith("?") and new.endswith(".") and "?" not in new):
        return False
    overlap = SequenceMatcher(None, old, new, autojunk=False).ratio()
    if _ORDER.search(old):
        return overlap >= _OVERLAP_WITH_AN_ORDER and (bool(_ORDER.search(new)) or len(new) >= len(old))
    return overlap >= _OVERLAP
