"""What a rater is told."""

from restyle.ratings.key import Key
from restyle.ratings.spelling import NOTHING, UNKNOWN
from restyle.text.tokens import Tokenizer

QUESTIONS = {
    "style": "Does the rewrite have the target style? 5: clearly. 3: neutral or mixed. 1: clearly not.",
    "content": (
        "Style aside, does the rewrite say what the original says? "
        "5: all of it, and nothing new. 3: the same subject, with details lost or added. 1: something else."
    ),
    "fluency": (
        "Read alone, is the rewrite grammatical and natural? "
        "5: a person could have written it. 3: it has mistakes, but is understood. 1: it cannot be understood."
    ),
}


def instructions(key: Key, tokenizer: Tokenizer) -> list[str]:
    """Paragraphs that name no system."""
    text = " ".join(rewrite.text for rewrite in key.rewrites) + " ".join(s.source for s in key.sentences)
    marks = {
        tokenizer.number: "stands for any number. It is no mistake, and nor is a mark like it in an original",
        UNKNOWN: "stands for a word that the writer failed to give",
        NOTHING: "means that the rewrite is empty: give it 1 for all three",
    }
    return [
        "How to rate",
        "Each row of the tab Ratings has an original sentence, a target style, and a rewrite that should say the same "
        "in that style. The rewrites of one sentence stand together, in a random order.",
        "Give every rewrite three whole numbers from 1 (worst) to 5 (best). Judge each question apart from the others: "
        "a rewrite that only repeats the original keeps all its content, whatever its style.",
        *(f"{aspect.capitalize()}. {question}" for aspect, question in QUESTIONS.items()),
        "All text is in lower case, without a closing full stop or exclamation mark. "
        "Ignore that, and the spaces around punctuation.",
        *(f"The mark {mark} {meaning}." for mark, meaning in marks.items() if mark and mark in text),
        "The sentences come from real text, and some may be offensive. Work alone, and on your own sheet only.",
        "You may sort whole rows, and add columns for notes. Leave the ids and the headings as they are. "
        "Save the file as .xlsx, or the tab Ratings as CSV.",
    ]
