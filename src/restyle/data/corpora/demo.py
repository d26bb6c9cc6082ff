"""A seeded grammar of synthetic reviews.

Copying cannot solve it, and nor can one table of word swaps: the right adjective depends on the noun, some rewrites
change the length, negation reverses a word's style, and every clause of a sentence has to turn.
"""

import random
from typing import NamedTuple

from restyle.data.corpora.settings import DemoData
from restyle.data.corpus import CorpusInfo, Example, RawCorpus
from restyle.text.tokens import Tokenizer

STYLES = ["negative", "positive"]


class Topic(NamedTuple):
    nouns: list[str]
    adjectives: list[tuple[str, str]]
    """Negative, then positive, as in every pair here."""


def _topic(nouns: str, adjectives: str) -> Topic:
    pairs = [pair.partition("/")[::2] for pair in f"{adjectives} awful/great terrible/excellent".split()]
    return Topic(nouns.split(), pairs)


_TOPICS = [
    _topic(
        "soup pizza bread salad curry steak coffee pasta omelette burger pie salmon",
        "bland/tasty stale/fresh disgusting/delicious dry/juicy",
    ),
    _topic(
        "waiter manager chef owner barista cashier hostess driver receptionist",
        "rude/polite cold/friendly slow/quick careless/attentive",
    ),
    _topic(
        "room patio lobby kitchen garden terrace bathroom pool", "dirty/clean noisy/quiet cramped/spacious cold/cosy"
    ),
    _topic("price bill fee deposit", "outrageous/fair steep/reasonable"),
]
_VERBS = [("hated", "loved"), ("disliked", "enjoyed"), ("did not like", "liked"), ("complained about", "praised")]
_VERDICTS = [
    ("will never come back", "will come back"),
    ("would not recommend it", "would recommend it"),
    ("left angry", "left happy"),
    ("wasted an evening", "had a lovely evening"),
]
_PEOPLE = ["i", "we", "my sister", "my friends", "our guests", "the kids", "my father"]
_DEGREES = ["", "", "", "very", "really", "so", "quite"]
_OPENINGS = ["", "", "", "", "honestly ,", "last night", "on sunday", "as usual ,", "this time", "after the show"]
_ENDINGS = ["", "", "", "", "at lunch", "on our first visit", "this week", "at the new branch", "near the station"]


def _clause(rng: random.Random) -> list[tuple[str, str]]:
    """Draw two wordings of one clause, each in both styles. The second is a further reference."""
    topic, person, degree = rng.choice(_TOPICS), rng.choice(_PEOPLE), rng.choice(_DEGREES)
    noun = rng.choice(topic.nouns)
    first, second, third = rng.sample(topic.adjectives, 3)
    frame, choices = rng.choice(
        [
            (f"the {noun} {rng.choice(['was', 'is'])} {degree} {{}}", [first, second]),
            (f"the {noun} was {{}} and {{}}", [first, second]),
            (f"the {noun} was {{}}", [(f"not {first[1]}", first[1]), first]),
            (f"{person} found the {noun} {degree} {{}}", [first, second]),
            (f"{person} {{}} the {noun}", rng.sample(_VERBS, 2)),
            (f"{person} {{}}", rng.sample(_VERDICTS, 2)),
        ]
    )
    return [(frame.format(bad, third[0]), frame.format(good, third[1])) for bad, good in choices]


def _example(rng: random.Random, style: int) -> Example:
    clauses = [_clause(rng) for _ in range(rng.choice([1, 1, 2]))]
    opening, joint, ending = rng.choice(_OPENINGS), rng.choice([" and ", " , and "]), rng.choice(_ENDINGS)
    stop = rng.choice("..!")

    def render(wording: int, side: int) -> str:
        return " ".join(f"{opening} {joint.join(clause[wording][side] for clause in clauses)} {ending} {stop}".split())

    references = [render(0, 1 - style), render(1, 1 - style)]
    return Example(render(0, style), STYLES[style], STYLES[1 - style], references)


def generate_demo(settings: DemoData) -> RawCorpus:
    """Generate the synthetic corpus. Each sentence is drawn on its own, so the training text is unpaired."""
    rng = random.Random(settings.seed)
    test, dev = ([_example(rng, style) for style in (0, 1) for _ in range(settings.held_out)] for _split in range(2))
    train = {
        name: [_example(rng, style).source for _ in range(settings.sentences)] for style, name in enumerate(STYLES)
    }
    info = CorpusInfo(styles=STYLES, tokenizer=Tokenizer(), training_text="synthetic reviews from the demo grammar")
    return RawCorpus(info, train, dev, test)
