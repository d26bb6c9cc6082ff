"""Noticing that one number has become another. To the network, 3 and 8 look almost alike."""

from itertools import product

import regex

from restyle.metrics.quality.spelling import masks_numbers, plain

_UNITS = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {
    **{word: value for value, word in enumerate(f"one {_UNITS} eighteen nineteen".split(), 1)},
    **{word: 10 * value for value, word in enumerate(_TENS.split(), 2)},
}
_NUMBER = regex.compile(
    r"(?P<digits>\d+(?:,\d{3})*)|\b(?P<word>\L<tens>)[- ](?P<word>\L<units>)\b|\b(?P<word>\L<words>)\b",
    tens=_TENS.split(),
    units=list(_VALUES)[:9],
    words=list(_VALUES)[1:],  # Alone, "one" is more often a pronoun.
)


def swaps_a_number(source: str, output: str) -> bool:
    """Return whether each text has a number that the other lacks. A corpus's placeholder may stand for any.

    A number that starts or ends another may be short for it, as 40k and '87 are, so it is left to the network.
    """
    if masks_numbers(source) or masks_numbers(output):
        return False
    old, new = _numbers(source), _numbers(output)
    pairs = (sorted(pair, key=len) for pair in product(old - new, new - old))
    shortened = [long.startswith(short) or long.endswith(short) for short, long in pairs]
    return bool(shortened) and not any(shortened)


def _numbers(text: str) -> set[str]:
    return {
        (found["digits"] or str(sum(_VALUES[word] for word in found.captures("word")))).replace(",", "")
        for found in _NUMBER.finditer(plain(text).lower())
    }
