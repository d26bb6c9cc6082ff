"""How a model behaves on reviews as people type them.

The sentences of `typed_reviews.tsv` were written and labelled by a language model. Nothing is trained on them.
"""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from restyle.metrics.metric import percent

STYLES = ["negative", "positive"]
KINDS = {
    "facts": "names, numbers and addresses stay",
    "contractions": "no half contraction appears",
    "placeholders": "no mark such as `_num_` appears",
    "neutral": "neutral text is untouched, in either direction",
    "in style": "text in the target style is untouched",
    "out of domain": "text from another domain is untouched, in either direction",
    "clauses": "every clause turns",
    "noun": "the new word suits its noun",
}
"""This says when a case of each kind passes."""
_PLACEHOLDER = re.compile(r"_num_|num_num|num_extend|<unk>", re.IGNORECASE)
_WHOLE_CONTRACTION = re.compile(
    r"(do|does|did|is|are|was|were|has|have|had|would|could|should|wo|ca|ai)n't"
    r"|(i|you|he|she|it|we|they|that|there|here|what|who|let)'(s|m|d|re|ve|ll)"
)
_BARE_HALF = re.compile(
    r"(do|does|did|is|are|was|were|has|have|had|would|could|should)n|wo|won|ca|ai|nt|[tsmd]|re|ve|ll"
)
_BETWEEN_CLAUSES = re.compile(r"[,;] and |[,;] | and ")

Hits = Callable[[Sequence[str], Sequence[str]], Iterable[bool]]
"""From texts and styles, whether a judge puts each text in its style."""


class Case(NamedTuple):
    kind: str
    to: str
    text: str
    parts: list[str]
    """For "facts" what must stay, for "clauses" what must turn, and for "noun" the words that would not suit."""


def typed_cases() -> list[Case]:
    """Read the typed reviews. A sentence that has no style is asked for in both."""
    with Path(__file__).with_name("typed_reviews.tsv").open(encoding="utf-8", newline="") as stream:
        return [
            Case(row["kind"], to, row["text"], row["parts"].split("|"))
            for row in csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)
            for to in (STYLES if row["to"] == "either" else [row["to"]])
        ]


def passes(case: Case, output: str, hits: Hits) -> bool:
    """Return whether `output` is free of the fault that the case looks for. A placeholder fails every kind."""
    if _PLACEHOLDER.search(output):
        return False
    new_words = _words(output) - _words(case.text)
    match case.kind:
        case "facts":
            return all(part in output for part in case.parts)
        case "contractions":
            return all(
                _WHOLE_CONTRACTION.fullmatch(word) if "'" in word else not _BARE_HALF.fullmatch(word)
                for word in new_words
            )
        case "clauses":
            clauses = _BETWEEN_CLAUSES.split(output)
            return not any(part in output for part in case.parts) and all(hits(clauses, [case.to] * len(clauses)))
        case "noun":
            return output != case.text and not new_words & set(case.parts)
        case "placeholders":
            return True
        case _:
            return output == case.text


def pass_rates(cases: Sequence[Case], outputs: Sequence[str], hits: Hits) -> dict[str, dict[str, float]]:
    """Return each kind's pass rate in %, and the share that changed, since leaving a text alone passes some kinds."""
    kinds: dict[str, list[tuple[Case, str]]] = {}
    for case, output in zip(cases, outputs, strict=True):
        kinds.setdefault(case.kind, []).append((case, output))
    return {
        kind: {
            "cases": len(pairs),
            "passed": round(percent(passes(case, output, hits) for case, output in pairs), 1),
            "changed": round(percent(output != case.text for case, output in pairs), 1),
        }
        for kind, pairs in kinds.items()
    }


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\w']+", text.lower().replace("’", "'")))
