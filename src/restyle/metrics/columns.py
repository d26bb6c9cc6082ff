"""The columns of the results table, and those of them that need no judge."""

from collections.abc import Iterable, Sequence
from statistics import fmean

from restyle.metrics.slips import omits, repeats
from restyle.store.corpus import Example
from restyle.text.bleu import SIGNATURE, corpus_bleu, self_bleu

COLUMNS = (
    "acc",
    "acc_fasttext",
    "acc_outside",
    "bleu",
    "human_bleu",
    "self_bleu",
    "ppl_gru",
    "ppl_ngram",
    "human_wmd",
    "self_wmd",
    "similarity",
    "fluent",
    "joint",
    "unchanged",
    "omitted",
    "repeated",
)
QUALITY = ("style", "meaning", "fluency", "overall")
"""The columns of `restyle.quality`, which need neither references nor a corpus's own judges."""
LEADING = ("overall", "style", "meaning", "fluency")
"""The same, as tables to read show them."""
LOWER_IS_BETTER = ("ppl_gru", "ppl_ngram", "human_wmd", "self_wmd", "omitted", "repeated")

Scores = dict[str, float | None]
"""By column. None is a blank: there was no reference, or no judge, to compute it with."""


def percent(values: Iterable[float]) -> float:
    """The mean, times 100."""
    return 100 * fmean(values)


def human_reference(example: Example) -> str | None:
    """What the `human_` columns compare with: Li et al.'s raw reference where there is one, else the first."""
    return example.raw_reference if example.raw_reference is not None else next(iter(example.references), None)


def human_pairs(outputs: Sequence[str], examples: Sequence[Example]) -> list[tuple[str, str]]:
    """Each output that has a human reference, with that reference."""
    references = map(human_reference, examples)
    return [(output, text) for output, text in zip(outputs, references, strict=True) if text is not None]


def overlap_scores(outputs: Sequence[str], examples: Sequence[Example]) -> Scores:
    """Every column, with those that compare words filled in."""
    directions: dict[tuple[str, str], list[tuple[str, list[str]]]] = {}
    for output, example in zip(outputs, examples, strict=True):
        if example.references:
            directions.setdefault((example.style, example.to), []).append((output, example.references))
    human = [(output, [reference]) for output, reference in human_pairs(outputs, examples)]
    sources = [example.source for example in examples]
    return {
        **dict.fromkeys(COLUMNS),
        "bleu": fmean(map(_bleu, directions.values())) if directions else None,
        "human_bleu": _bleu(human) if human else None,
        "self_bleu": self_bleu(outputs, sources),
        "unchanged": percent(output.split() == source.split() for output, source in zip(outputs, sources, strict=True)),
        "omitted": percent(map(omits, outputs, sources, (example.references for example in examples))),
        "repeated": percent(map(repeats, outputs, sources)),
    }


def overlap_signatures(examples: Sequence[Example]) -> dict[str, str]:
    """How each of the columns of `overlap_scores` was computed."""
    counts = sorted({len(example.references) for example in examples})
    references = f"{counts[0]}-{counts[-1]}" if len(counts) > 1 else counts[0]
    human = "raw" if any(example.raw_reference for example in examples) else "first"
    directions = "averaged" if len({(example.style, example.to) for example in examples}) > 1 else "one"
    return {
        "bleu": f"refs:{references}|directions:{directions}|{SIGNATURE}",
        "human_bleu": f"refs:{human}|directions:pooled|{SIGNATURE}",
        "self_bleu": f"refs:source|directions:pooled|{SIGNATURE}",
        "unchanged": "tokens:equal",
        "omitted": f"refs:{references}|align:difflib|kept-by:half",
        "repeated": "words:adjacent",
    }


def _bleu(pairs: list[tuple[str, list[str]]]) -> float:
    return corpus_bleu([output for output, _ in pairs], [references for _, references in pairs])
