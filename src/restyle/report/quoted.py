"""Figures copied from the papers. restyle measured none of them.

They come from the authors' own judges. Their word mover's distances are left out, as their vectors are unknown.
"""

from collections.abc import Mapping, Sequence
from typing import Any

_MA_AND_LI = "quoted from Ma and Li (2021)"
_FAN = "quoted from Fan et al. (2022)"
_TEST_SENTENCES = 1000
"""Each paper tests on this many of each corpus. For GYAFC that is only a part of its test split."""


def other_test_note(sizes: Mapping[str, Mapping[str, int]]) -> str:
    """Return a warning for a table with quoted rows, if its corpus has another test set than the papers'."""
    if (ours := sum(splits["test"] for splits in sizes.values())) == _TEST_SENTENCES:
        return ""
    return (
        f"The quoted rows are of the paper's {_TEST_SENTENCES:,} test sentences, and the others are of {ours:,}, so "
        "they cannot be compared."
    )


def _ma_and_li(system: str, *figures: float) -> dict[str, Any]:
    return {
        "system": system,
        "training_text": _MA_AND_LI,
        **dict(zip(("acc", "bleu", "ppl_gru"), figures, strict=True)),
    }


def _fan(system: str, *figures: float) -> dict[str, Any]:
    columns = ("acc_fasttext", "ppl_ngram", "human_bleu", "self_bleu")
    return {"system": system, "training_text": _FAN, **dict(zip(columns, figures, strict=True))}


_BY_TEST_SET = {
    "yelp": [
        _ma_and_li("SR", 87.6, 60.4, 44.8),
        _fan("ContiSpace", 85.9, 47.0, 8.15, 18.64),
        _fan("GBT", 88.2, 130.2, 9.61, 29.14),
    ],
    "amazon": [_fan("ContiSpace", 82.7, 38.7, 12.87, 21.88), _fan("GBT", 81.0, 398.8, 9.56, 20.1)],
    "gyafc": [_ma_and_li("SR", 72.4, 46.0, 48.9)],
}


def quoted_rows(source: str) -> list[dict[str, Any]]:
    """List the systems that have no usable outputs, by `data.source`. A `-small` corpus has the full test set."""
    return [{**row, "origin": "quoted"} for row in _BY_TEST_SET.get(source.removesuffix("-small"), [])]


_ORIGINAL: dict[tuple[str, str], Mapping[str, Sequence[float]]] = {
    ("ma-li", "yelp"): {
        "BaseAR": (89.7, 54.0, 46.2),
        "BaseNAR": (90.5, 53.1, 61.0),
        "BaseNAR+KD": (89.1, 56.7, 53.1),
        "BaseNAR+CL": (90.2, 54.9, 57.2),
        "BaseNAR+ID": (89.3, 53.2, 55.9),
        "BaseNAR+KD+CL": (90.9, 57.2, 50.3),
        "BaseNAR+KD+ID": (91.3, 57.1, 51.9),
        "BaseNAR+CL+ID": (89.8, 55.3, 53.6),
        "BaseNAR+KD+CL+ID": (91.4, 57.7, 48.9),
    },
    ("ma-li", "gyafc"): {
        "DualRL": (73.1, 41.9, 86.8),
        "BaseAR": (73.9, 45.5, 50.0),
        "BaseNAR": (67.7, 43.8, 65.7),
        "BaseNAR+KD": (68.9, 47.6, 59.8),
        "BaseNAR+CL": (67.3, 43.9, 64.8),
        "BaseNAR+ID": (66.1, 45.3, 64.9),
        "BaseNAR+KD+CL": (69.4, 47.2, 57.8),
        "BaseNAR+KD+ID": (70.2, 47.6, 59.7),
        "BaseNAR+CL+ID": (66.7, 45.4, 61.3),
        "BaseNAR+KD+CL+ID": (71.4, 47.5, 57.6),
    },
    ("fan-automatic", "yelp"): {"C+S": (91.0, 100.8, 12.21, 34.45)},
    ("fan-automatic", "amazon"): {"C+S": (87.5, 251.3, 9.79, 20.0)},
    ("fan-ablation", "yelp"): {
        "C+S": (91.0, 100.8, 12.21, 34.45),
        "−S": (90.9, 114.6, 9.26, 24.94),
        "−C": (89.3, 122.5, 9.77, 28.87),
        "−C−S": (88.2, 130.2, 9.61, 29.14),
    },
    ("fan-human", "yelp"): {
        "CrossAlign": (2.07, 2.31, 2.46),
        "MultiDec": (1.75, 3.08, 2.91),
        "RuleBase": (2.61, 2.76, 2.65),
        "DelRetrGen": (2.97, 2.83, 3.16),
        "ContiSpace": (3.52, 2.98, 3.41),
        "GBT": (3.37, 3.23, 3.00),
        "C+S": (3.85, 3.61, 3.23),
    },
    ("fan-human", "amazon"): {
        "CrossAlign": (2.67, 1.72, 3.01),
        "MultiDec": (1.95, 2.13, 2.68),
        "RuleBase": (1.51, 3.55, 3.04),
        "DelRetrGen": (2.33, 3.23, 2.88),
        "ContiSpace": (2.83, 2.67, 3.45),
        "GBT": (2.57, 2.68, 2.61),
        "C+S": (3.08, 2.75, 3.32),
    },
}


def original_rows(table: str, source: str) -> Mapping[str, Sequence[float]]:
    """Return what a paper's table says of its own models, or its own raters said, in the order of its columns."""
    return _ORIGINAL.get((table, source.removesuffix("-small")), {})
