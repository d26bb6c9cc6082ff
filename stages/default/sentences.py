"""Finding the sentence that a graded row names, in a public file or among the model-written lines."""

from functools import cache

from default import DATA
from default.rows import Row
from default.written_lines import readings
from default.written_pairs import ORIGINS, fetch_texts


@cache
def texts_of(origin: str) -> list[str]:
    """Return a public file's texts. Any other origin is a file of `written`, and its texts are its lines' readings."""
    if origin in ORIGINS:
        return fetch_texts({origin: ORIGINS[origin]})[origin]
    lines = (DATA / "written" / f"{origin}.txt").read_text("utf-8").splitlines()
    return [text for line in lines for text in readings(line)]


def sentence_of(row: Row) -> str:
    return str(texts_of(row["origin"])[row["text"]][row["start"] : row["end"]])
