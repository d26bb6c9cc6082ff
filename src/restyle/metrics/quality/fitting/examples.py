"""The heads' training examples, from openly licensed text.

Fluency is learnt from sentences and copies with one fault. Opinion is learnt from the words that people changed when
they were asked to reverse one.
"""

import csv
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from restyle.data.corpora.counterfactuals import CEBAB, KAUSHIK, cebab_rows, kaushik_rows
from restyle.metrics.quality.encoding import plain, word_spans
from restyle.text.sentences import sentence_spans
from restyle.text.tokens import Tokenizer

KINDS = ("drop", "insert", "repeat", "swap", "cut", "splice", "inflect", "follow", "precede", "between", "append")
_STEM = 4


class Breaker:
    """A maker of subtle faults. New words come from `sentences`, mostly from places like the one that they go to."""

    def __init__(self, sentences: Sequence[Sequence[str]], seed: int) -> None:
        self.sentences, self.random = sentences, random.Random(seed)
        self.words = [word for words in sentences for word in words if word.isalpha()]
        self.after, self.before, self.forms = (defaultdict[str, list[str]](list) for _ in range(3))
        self.between = defaultdict[tuple[str, str], list[str]](list)
        for words in sentences:
            for left, word, right in zip(["", *words], words, words[1:], strict=False):
                if word.isalpha():
                    self.after[left].append(word)
                    self.before[right].append(word)
                    self.between[left, right].append(word)
                    self.forms[word[:_STEM]].append(word)

    def broken(self, words: Sequence[str], kind: str) -> list[str]:
        """Put one fault into `words`, whose last is a mark. Some come out harmless, or unchanged."""
        choose = self.random.choice
        place = choose([place for place, word in enumerate(words[:-1]) if word.isalpha()])
        head, word, tail = list(words[:place]), words[place], list(words[place + 1 :])
        left, other = head[-1] if head else "", choose(self.sentences)
        phrase = list(other[self.random.randrange(len(other) - 1) : -1])

        def another(words: list[str]) -> str:
            return choose([one for one in words if one != word] or self.words)

        match kind:
            case "drop":
                return head + tail[choose([0, 0, 0, 1]) if len(tail) > 1 else 0 :]
            case "insert":
                return [*head, choose([choose(self.words), another(self.after[left])]), word, *tail]
            case "repeat":
                return [*head, word, *head[len(head) - choose([0, 0, 1, 2]) :], word, *tail]
            case "swap":
                return [*head, tail[0], word, *tail[1:]]
            case "cut":
                return [*head, word, words[-1]]
            case "splice":
                return [*head, *phrase[: choose([2, 3, 4])], *tail[choose([0, 0, 1]) if len(tail) > 1 else 0 :]]
            case "append":
                return [*words[: len(words) - choose([0, 1])], *self.random.sample(self.words, choose([1, 2, 3]))]
        like = {
            "inflect": self.forms[word[:_STEM]],
            "follow": self.after[left],
            "precede": self.before[tail[0]],
            "between": self.between[left, tail[0]],
        }
        return [*head, another(like[kind]), *tail]


REQUESTS = "Genius1237/TyDiP/data/all/en_train.csv"
SENTENCES = {CEBAB: 2000, KAUSHIK: 1400, REQUESTS: 1100}
_COPIES = 2
_LOSS, _LOSS_BEYOND_RARITY = 2, 3
"""Nats by which a broken copy must be less likely than its sentence, to count as broken."""


def fault_examples(
    folder: Path, log_probabilities: Callable[[list[str]], Sequence[float]], seed: int = 0
) -> dict[str, list[str]]:
    """Return each sentence, and those of its broken copies that a language model confirms."""
    words, chance = Tokenizer().words, random.Random(seed)
    pools = {name: _sentences(_texts(folder, name)) for name in SENTENCES}
    breaker = Breaker([words(text) for pool in pools.values() for text in pool], seed)
    copies = {
        text: [plain(" ".join(breaker.broken(words(text), kind))) for kind in chance.sample(KINDS, _COPIES)]
        for name, count in SENTENCES.items()
        for text in chance.sample(pools[name], count)
    }
    texts = sorted({one for text, broken in copies.items() for one in (text, *broken)})
    likelihood = dict(zip(texts, log_probabilities(texts), strict=True))
    counts = Counter(word for sentence in breaker.sentences for word in sentence)
    total = counts.total()
    by_chance = {text: sum(math.log((counts[word] + 1) / total) for word in words(text)) for text in texts}

    def confirmed(text: str, copy: str) -> bool:
        loss = likelihood[text] - likelihood[copy]
        return loss > _LOSS and loss - (by_chance[text] - by_chance[copy]) > _LOSS_BEYOND_RARITY

    return {text: [copy for copy in broken if confirmed(text, copy)] for text, broken in copies.items()}


def _texts(folder: Path, name: str) -> list[str]:
    if name == CEBAB:
        return [row["description"] for row in cebab_rows(folder / name)]
    if name == KAUSHIK:
        return [row["Text"] for row in kaushik_rows(folder / name)]
    with (folder / name).open(encoding="utf-8", newline="") as stream:
        return [row["sentence"] for row in csv.DictReader(stream)]


def _sentences(texts: list[str]) -> list[str]:
    found = {plain(text[start:end]) for text in texts for start, end in sentence_spans(text)}
    return sorted(
        text
        for text in found
        if 2 <= sum(map(str.isalpha, text.split())) <= len(text.split()) <= 22 and text[-1] in ".!?" and "<" not in text
    )


_PAIRS = 1200
"""This many are drawn from each corpus."""
_LONGEST = 24


def opinion_examples(folder: Path, seed: int = 0) -> dict[str, list[int]]:
    """Label each word of each sentence: 1 if only the positive version has it, -1 if only the negative, else 0."""
    examples = {}
    for reviews in (_restaurants(folder), _films(folder)):
        pairs = {first: second for pair in reviews for first, second in _small_edits(*pair)}
        for pair in random.Random(seed).sample(sorted(pairs.items()), _PAIRS):
            for text, sign, changed in zip(pair, (-1, 1), _changed(*pair), strict=True):
                examples[text] = [sign * flag for flag in changed]
    return examples


def _restaurants(folder: Path) -> list[tuple[str, str]]:
    """Return the negative version of each review, and the positive."""
    rows = cebab_rows(folder / CEBAB)
    originals = {row["original_id"]: row for row in rows if row["is_original"]}
    return [
        (original["description"], row["description"])[:: 1 if row["edit_goal"] == "Positive" else -1]
        for row in rows
        if not row["is_original"] and (original := originals.get(row["original_id"]))
        if {row["edit_goal"], original[f"{row['edit_type']}_aspect_majority"]} == {"Positive", "Negative"}
    ]


def _films(folder: Path) -> list[tuple[str, str]]:
    rows = kaushik_rows(folder / KAUSHIK)
    negative, positive = (
        [row["Text"] for row in rows if row["Sentiment"] == side] for side in ("Negative", "Positive")
    )
    return list(zip(negative, positive, strict=True))


def _small_edits(first: str, second: str) -> Iterator[tuple[str, str]]:
    ones, others = ([text[start:end] for start, end in sentence_spans(text)] for text in (first, second))
    for one, other in zip(ones, others, strict=True) if len(ones) == len(others) else ():
        if one != other:
            pair = plain(one), plain(other)
            changed = [flag for flags in _changed(*pair) for flag in flags]
            if 0 < sum(changed) <= 0.4 * len(changed) and len(changed) <= 2 * _LONGEST:
                yield pair


def _changed(first: str, second: str) -> tuple[list[bool], list[bool]]:
    ones, others = ([text[start:end].lower() for start, end in word_spans(text)] for text in (first, second))
    changed = [True] * len(ones), [True] * len(others)
    for one, other, size in SequenceMatcher(None, ones, others, autojunk=False).get_matching_blocks():
        changed[0][one : one + size] = changed[1][other : other + size] = [False] * size
    return changed
