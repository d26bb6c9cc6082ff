import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.data.corpus import Example
from restyle.metrics.metric import mean_rows, score_totals
from restyle.metrics.overlap import human_references
from restyle.text.bleu import corpus_bleu
from support import overlap_statistics

TEXT = st.lists(st.sampled_from("ab"), max_size=9).map(" ".join)
WORDS = TEXT.filter(bool)
EXAMPLE = st.builds(Example, WORDS, st.sampled_from("xy"), st.just("z"), st.lists(WORDS, max_size=3), st.none() | WORDS)


@given(st.lists(st.tuples(TEXT, EXAMPLE), min_size=1, max_size=6), st.data())
def test_weighted_rows_score_as_sacrebleu_scores_the_repeated_sentences(pairs, data):
    def bleu(references_of, some):
        some = [(output, references_of(example)) for output, example in some if references_of(example)]
        return [corpus_bleu(*zip(*some, strict=True))] if some else []

    weights = data.draw(st.lists(st.integers(1, 3), min_size=len(pairs), max_size=len(pairs)))
    repeated = [pair for pair, weight in zip(pairs, weights, strict=True) for _ in range(weight)]
    directions = ([pair for pair in repeated if pair[1].style == style] for style in "xy")
    expected = {
        "bleu": [score for some in directions for score in bleu(lambda each: each.references, some)],
        "human_bleu": bleu(human_references, repeated),
        "self_bleu": bleu(lambda each: [each.source], repeated),
    }
    found = {
        column: score_totals(column, np.array([weights], dtype=float) @ rows)[0]
        for column, rows in overlap_statistics(*zip(*pairs, strict=True)).items()
        if column in expected
    }
    assert found == pytest.approx({column: np.mean(scores) for column, scores in expected.items() if scores})


def test_a_mean_leaves_out_blanks_and_a_perplexity_is_its_exponential():
    totals = np.sum([mean_rows([1.0, None, 3.0]), mean_rows([None] * 3)], axis=1)
    assert score_totals("human_wmd", totals) == pytest.approx([2, np.nan], nan_ok=True)
    assert score_totals("ppl_gru", totals)[0] == pytest.approx(np.exp(2))
