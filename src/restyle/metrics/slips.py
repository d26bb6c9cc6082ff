"""The two failures of parallel decoding that Ma and Li discuss: omitted words and repeated words."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise


def omits(output: str, source: str, references: Sequence[str] = ()) -> bool:
    """Whether a source word went with nothing in its place, though at least half of the references, if any, keep it."""
    old, new = _words(source), _words(output)
    kept = Counter(word for reference in references for word in set(_words(reference)))
    return any(
        2 * kept[word] >= len(references)
        for _, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if end - start > new_end - new_start
        for word in old[start:end]
    )


def repeats(output: str, source: str) -> bool:
    """Whether the output has a word twice in a row, which the source has not."""
    return bool(_doubled(output) - _doubled(source))


def _doubled(text: str) -> set[str]:
    return {first for first, second in pairwise(text.lower().split()) if first == second and _is_word(first)}


def _words(text: str) -> list[str]:
    return list(filter(_is_word, text.lower().split()))


def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))
