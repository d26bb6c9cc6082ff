"""Figures of systems that released no usable outputs, copied from the papers. restyle measured none of them.

They come from the authors' own judges. Their word mover's distances are left out, as their vectors are unknown.
"""

from typing import Any

_MA_AND_LI = "quoted from Ma and Li (2021)"
_FAN = "quoted from Fan et al. (2022)"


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
    """The rows for a corpus's `data.source`. A `-small` corpus has the test set of the full one."""
    return [{**row, "origin": "quoted"} for row in _BY_TEST_SET.get(source.removesuffix("-small"), [])]
