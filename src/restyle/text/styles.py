"""The names of styles."""

import unicodedata

import regex

_UNSAFE = regex.compile(r"[\s\p{Cc}\p{Cs}/\\:*?\"<>|]+|^\.")


def style_name(label: str) -> str:
    """One name for `Very Good` and `very good `, which can also be a file's name and a fastText label."""
    return str(_UNSAFE.sub("_", unicodedata.normalize("NFKC", label).strip().lower()))
