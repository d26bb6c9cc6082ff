"""Telling English from other languages."""

import re
from collections.abc import Iterable

_COMMON = re.compile("the|and|of|to|is|it|that|you|for|with|this|not|are|have|but|they|what|we|be|my|were|had")


def is_english(texts: Iterable[str]) -> bool:
    """Whether its commonest words are a tenth of all the words. They are about a quarter of English prose."""
    words = re.findall(r"\w+", " ".join(texts).lower())
    return 10 * sum(bool(_COMMON.fullmatch(word)) for word in words) > len(words)
