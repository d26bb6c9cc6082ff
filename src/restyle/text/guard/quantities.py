"""The numbers, units and dates of a sentence, however they are spelt."""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

import regex

from restyle.text.english import DETERMINERS, PRONOUNS, word_set
from restyle.text.guard.words import Words

NUMBER, UNIT, DATE, BOUND = "a number", "a unit", "a date or a time", "a limit such as until or over"


class Quantity(NamedTuple):
    kind: str
    value: str


Meaning = tuple[Quantity, ...]
"""One way to read a word. It is empty where the word can also be an ordinary one, as "may" can."""


def _spellings(kind: str, table: str) -> dict[str, Quantity]:
    """Parse `table`, whose entries are parted by commas. Each is a value followed by its other spellings."""
    entries = (entry.split() for entry in table.split(","))
    return {
        word: Quantity(kind, words[0])
        for words in entries
        for word in words
        if not word[0].isdigit() or word[-1].isalpha()
    }


def _with_plurals(table: dict[str, Quantity]) -> dict[str, Quantity]:
    return {f"{word}s": value for word, value in table.items() if len(word) > 1} | table


_NUMBERS = _spellings(
    NUMBER,
    "0 zero, 1 one first once, 2 two second twice, 3 three third, 4 four fourth, 5 five fifth, 6 six sixth, "
    "7 seven seventh, 8 eight eighth, 9 nine ninth, 10 ten tenth, 11 eleven eleventh, 12 twelve twelfth dozen, "
    "13 thirteen, 14 fourteen, 15 fifteen, 16 sixteen, 17 seventeen, 18 eighteen, 19 nineteen, 20 twenty, 30 thirty, "
    "40 forty, 50 fifty, 60 sixty, 70 seventy, 80 eighty, 90 ninety, 100 hundred, 1000 thousand, 1000000 million, "
    "1000000000 billion, 1/2 half, hundreds, thousands, millions, billions, dozens",
)
_DATES = _with_plurals(
    _spellings(
        DATE,
        "monday mon, tuesday tue tues, wednesday wed weds, thursday thu thur thurs, friday fri, saturday sat, "
        "sunday sun, january jan, february feb, march mar, april apr, may, june jun, july jul, august aug, "
        "september sep sept, october oct, november nov, december dec, today tdy 2day, tonight tonite 2nite 2night, "
        "tomorrow tmrw tmr tmw tmro tmrow tomoz tomo tomoro tommorow tomorow tommorrow 2moro 2morrow 2mrw 2morro, "
        "yesterday yday, weekend wknd, weekday, morning, afternoon, evening, night nite, noon midday, midnight, "
        "summer, winter, spring, autumn fall, eod",
    )
)
_UNITS = _with_plurals(
    _spellings(
        UNIT,
        "minute min, hour hr, day, week wk, fortnight, month mth, quarter qtr, year yr, decade, century centuries, "
        "dollar $ buck usd, euro € eur, pound £ lb quid gbp, yen ¥, cent ¢, percent % pct, degree °, mile, "
        "kilometre kilometer km, metre meter, centimetre centimeter cm, millimetre millimeter mm, kilogram kilo kg, "
        "gram, milligram mg, ounce oz, litre liter, millilitre milliliter ml, gallon, mph, kph, kilobyte kb, "
        "megabyte mb, gigabyte gb, terabyte tb, celsius, fahrenheit",
    )
)
_UNITS_AFTER_A_NUMBER = _with_plurals(
    _spellings(
        UNIT,
        "second sec s, hour h, month mo, am a.m a.m., pm p.m p.m., metre m, gram g, litre l, foot feet ft, "
        "inch inches, yard yd, mile mi, ton tonne, cup, pint, tablespoon tbsp, teaspoon tsp, gigabyte gig, "
        "celsius c, fahrenheit f, star, time x, watt, volt, acre",
    )
)
_BOUNDS = _spellings(
    BOUND,
    "until till til, before b4 prior, after, since, by, next nxt, last past, within, over more above, "
    "under less fewer below, least, most",
)
_ALSO_ORDINARY = word_set(
    "one first once second half may march mar sat sun suns wed jan fall falls spring springs "
    "buck pound pounds min degree degrees quarter quarters meter meters mm mms eod"
)
_BEFORE_A_DATE = word_set("on in of by til till until since before after next last this every early late mid")
_SOUNDS_LIKE_A_WORD = regex.compile(r"b4|[a-z]+[0-9][a-z]+|(?:g|l|m|w|h)r?8|(?:some|any|every|no)1|4(?:ever|get|got)")
_AFTER_TO_OR_FOR = DETERMINERS | PRONOUNS | word_set("be go do get see have make come much many late bad long sure ya")
_AMOUNT = regex.compile(r"(\d+)([a-z]+)")
_ENDS_IN_A_NUMBER = regex.compile(r"\p{N}(?:st|nd|rd|th)?$")
_SUFFIXES = {"k": 1000, "st": 1, "nd": 1, "rd": 1, "th": 1}
_DIGITS = regex.compile(r"[\p{N}\p{Sc}%°_−<>{}\\]|://|\w@\w+\.|^-$")
_WORDS = frozenset([*_NUMBERS, *_DATES, *_UNITS])
_EVERY_WORD = _WORDS.union(_UNITS_AFTER_A_NUMBER, _BOUNDS)
_MOST_READINGS = 64


def changed_quantity(source: Words, rewrite: Words, *, english: bool) -> str | None:
    """Name the kind of quantity in which the two differ, however each is read. The words for them are English."""
    if not (_may_have_any(source) or _may_have_any(rewrite)):
        return None
    old, new = (_readings(words, english) for words in (source, rewrite))
    if not set(old).isdisjoint(new):
        return None
    differing = [one.kind for one in (*old[0], *new[0]) if old[0].count(one) != new[0].count(one)]
    return min(differing, default=NUMBER)


def is_quantity(word: str) -> bool:
    """Return whether a lower-case word is compared as a quantity, and so need not be spelt the same in a rewrite."""
    return (word in _WORDS and word not in _ALSO_ORDINARY) or (not word.isalpha() and bool(_DIGITS.search(word)))


def _may_have_any(words: Words) -> bool:
    return not _WORDS.isdisjoint(words.lower) or bool(_DIGITS.search(words.text))


def _readings(words: Words, english: bool) -> list[Meaning]:
    """Return each way to read the sentence. Quantities of one kind keep their order."""
    choices = list(_english_meanings(words) if english else _written_meanings(words))
    readings = (_summed([one for meaning in chosen for one in meaning]) for chosen in product(*choices))
    return [tuple(sorted(reading, key=lambda one: one.kind)) for reading in islice(readings, _MOST_READINGS)]


def _written_meanings(words: Words) -> Iterator[list[Meaning]]:
    return ([(Quantity(NUMBER, word),)] for place, word in enumerate(words.lower) if _is_written(words, place))


def _is_written(words: Words, place: int) -> bool:
    if (word := words.at(place)) == "-":  # A minus sign, and no hyphen or dash.
        return bool(regex.search(rf"(?<![\w-])-{regex.escape(words.at(place + 1))}(?<=\d|\p{{Sc}})", words.text))
    return bool(_DIGITS.search(word)) and not ("$" in word and word[0].isalpha())


def _english_meanings(words: Words) -> Iterator[list[Meaning]]:
    plain = [word.isalpha() and word not in _EVERY_WORD for word in words.lower]
    found = [[] if is_plain else _meanings(words, place) for place, is_plain in enumerate(plain)]
    for place, (word, meanings) in enumerate(zip(words.lower, found, strict=True)):
        if plain[place]:
            continue
        first = place + 1 + (words.at(place + 1) in ("than", "to"))
        last = first + (words.at(first) in ("the", "a", "an", "this", "next", "last"))
        if word in _BOUNDS and (bounded := [some for some in found[place + 1 : last + 1] if some]):
            yield [(_BOUNDS[word],), *[()] * (() in bounded[0])]
        elif meanings:
            yield meanings
        if (word in _NUMBERS or word.isdecimal()) and words.at(place + 1 + (words.at(place + 1) == "-")) in _NUMBERS:
            yield [(Quantity(NUMBER, "+"),), ()]


def _meanings(words: Words, place: int) -> list[Meaning]:
    word, before, after = words.at(place), words.at(place - 1), words.at(place + 1)
    follows_a_number = before in _NUMBERS or bool(_ENDS_IN_A_NUMBER.search(before))
    is_counted = follows_a_number or (before == "-" and words.at(place - 2).isdigit())
    if is_counted and (unit := _UNITS_AFTER_A_NUMBER.get(word) or _UNITS.get(word)):
        return [(unit,)]
    if known := _DATES.get(word) or _UNITS.get(word) or _NUMBERS.get(word):
        ends_a_clause = (
            not after.isalpha() and before not in DETERMINERS and before not in ("i", "we", "he", "she", "they")
        )
        is_sure = word not in _ALSO_ORDINARY or (
            after in _UNITS or after in _UNITS_AFTER_A_NUMBER
            if known.kind == NUMBER
            else known.kind == DATE and (before in _BEFORE_A_DATE or is_counted or after[:1].isdigit() or ends_a_clause)
        )
        return [(known,)] if is_sure else [(), (known,)]
    if not _is_written(words, place):
        return []
    written = Quantity(NUMBER, regex.sub(r"(?<=\d),(?=\d{3}\b)|[:.]00$", "", word).replace("−", "-"))
    if (amount := _AMOUNT.fullmatch(word)) and len(amount[1]) < 20:
        if unit := _UNITS_AFTER_A_NUMBER.get(amount[2]) or _UNITS.get(amount[2]):
            return [(Quantity(NUMBER, amount[1]), unit), *[(_DATES["tomorrow"],)] * (word == "2mo")]
        if amount[2] in _SUFFIXES:
            return [(Quantity(NUMBER, str(int(amount[1]) * _SUFFIXES[amount[2]])),)]
    is_pun = word in ("2", "4") and (
        after in _AFTER_TO_OR_FOR or (before in ("me", "u", "you") and not after.isalpha())
    )
    return [(written,), *[()] * bool(is_pun or _SOUNDS_LIKE_A_WORD.fullmatch(words.typed[place]))]


def _summed(reading: list[Quantity]) -> list[Quantity]:
    """Number words that stand together, which `+` joins, are one number: "twenty five", or "two hundred"."""
    summed: list[Quantity] = []
    for one in reading:
        if summed and summed[-1].value == "+":
            summed.pop()
            if summed and (summed[-1].value + one.value).isdecimal() and len(summed[-1].value) < 20:
                first, second = int(summed.pop().value), int(one.value)
                one = Quantity(NUMBER, str(first * second if second >= 100 else first + second))
        summed.append(one)
    return [one for one in summed if one.value != "+"]
