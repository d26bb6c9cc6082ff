"""Noticing text that is not in English, which is all that the pretrained networks know."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from py3langid.langid import MODEL_FILE, LanguageIdentifier

_SAMPLE = 300
_UNLIKELY = 0.003
"""A line's chance of being English. Even three words of slang get several times this."""
FOREIGN = 1 / 3
"""A larger share of lines in another language makes a text foreign. Many short lines could be in any."""


def foreign_share(texts: Sequence[str]) -> float:
    """Return the share of an even sample of the texts that are surely not in English."""
    sample = [text.encode(errors="replace").decode().lower() for text in texts[:: len(texts) // _SAMPLE + 1]]
    chances = [dict(_identifier().rank(text))["en"] for text in sample if any(map(str.isalpha, text))]
    return sum(chance < _UNLIKELY for chance in chances) / max(1, len(chances))


@cache
def _identifier() -> Any:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
