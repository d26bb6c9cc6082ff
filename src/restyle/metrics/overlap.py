"""The metrics that compare words and need no judge: BLEU, and the omitted and repeated words that Ma and Li discuss."""

from collections import Counter
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import partial
from itertools import pairwise
from operator import attrgetter

import numpy as np
import sacrebleu

from restyle.data.corpus import Example
from restyle.metrics.metric import BLEU_WIDTH, Metric, Rows, Scores, SystemOutputs, mean_metric, measure, scores_of

_BLEU = sacrebleu.BLEU(tokenize="none", smooth_method="none", force=True, effective_order=True)


def overlap_metrics(examples: Sequence[Example], tokens: str = "case:mixed|tok:none") -> list[Metric]:
    """List the metrics that need no judge. The examples, and how their `tokens` were made, go into the signatures."""
    counts = sorted({len(example.references) for example in examples})
    references = f"{counts[0]}-{counts[-1]}" if len(counts) > 1 else counts[0]
    human = "raw" if any(example.raw_reference for example in examples) else "first"
    directions = "averaged" if len({example.direction for example in examples}) > 1 else "one"
    bleu = f"{tokens}|smooth:none|sacrebleu:{sacrebleu.__version__}"
    by_direction = partial(_bleu_rows, attrgetter("references"), pooled=False)
    return [
        Metric("bleu", by_direction, f"refs:{references}|directions:{directions}|{bleu}"),
        Metric("human_bleu", partial(_bleu_rows, human_references), f"refs:{human}|directions:pooled|{bleu}"),
        Metric("self_bleu", partial(_bleu_rows, lambda each: [each.source]), f"refs:source|directions:pooled|{bleu}"),
        _share("unchanged", lambda output, each: output.split() == each.source.split(), "tokens:equal"),
        _share(
            "omitted",
            lambda output, each: omits(output, each.source, each.references),
            f"refs:{references}|align:difflib|kept-by:half",
        ),
        _share("repeated", lambda output, each: repeats(output, each.source), "words:adjacent"),
    ]


def overlap_scores(outputs: list[str], examples: list[Example]) -> Scores:
    return scores_of(measure(overlap_metrics(examples), SystemOutputs(outputs, examples)))


def human_references(example: Example) -> list[str]:
    """Return what the `human_` columns compare with: Li et al.'s raw reference if there is one, else the first."""
    return example.references[:1] if example.raw_reference is None else [example.raw_reference]


def _share(column: str, holds: Callable[[str, Example], bool], signature: str) -> Metric:
    """Make a metric of the percentage of outputs of which something holds."""
    return mean_metric(column, lambda system: map(holds, *system), signature)


def _bleu_rows(references_of: Callable[[Example], list[str]], system: SystemOutputs, *, pooled: bool = True) -> Rows:
    groups = ["" if pooled else example.direction for example in system.examples]
    scored = sorted({group for group, example in zip(groups, system.examples, strict=True) if references_of(example)})
    rows = np.zeros((len(groups), len(scored), BLEU_WIDTH), dtype=int)
    for row, group, output, example in zip(rows, groups, *system, strict=True):
        if references := references_of(example):
            score = _BLEU.sentence_score(output, references)
            row[scored.index(group)] = [score.sys_len, score.ref_len, *score.counts, *score.totals]
    return [row.ravel().tolist() for row in rows]


def omits(output: str, source: str, references: Sequence[str] = ()) -> bool:
    """Return whether a source word went with nothing in its place, though half of the references, if any, keep it."""
    old, new = _words(source), _words(output)
    kept = Counter(word for reference in references for word in set(_words(reference)))
    return any(
        2 * kept[word] >= len(references)
        for _, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        if end - start > new_end - new_start
        for word in old[start:end]
    )


def repeats(output: str, source: str) -> bool:
    """Return whether the output has a word twice in a row, which the source has not."""
    return bool(_doubled(output) - _doubled(source))


def _doubled(text: str) -> set[str]:
    return {first for first, second in pairwise(text.lower().split()) if first == second and _is_word(first)}


def _words(text: str) -> list[str]:
    return list(filter(_is_word, text.lower().split()))


def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))
