import shutil
import subprocess
from itertools import chain

import kenlm
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.nn.ngram import discounts, load_arpa, write_arpa


def probability(model, context, word):
    state = kenlm.State()
    model.BeginSentenceWrite(state)
    for next_word in [*context, word]:
        before, state = state, kenlm.State()
        log = model.BaseScore(before, next_word, state)
    return 10**log


@given(
    sentences=st.lists(st.lists(st.sampled_from("abcde"), max_size=8), min_size=1, max_size=40),
    context=st.lists(st.sampled_from("abcdez"), max_size=5),
    order=st.integers(2, 5),
)
def test_every_distribution_sums_to_one(tmp_path_factory, sentences, context, order):
    path = tmp_path_factory.getbasetemp() / "sum.arpa"
    write_arpa(sentences, order, path)
    model, words = load_arpa(path), {*chain(*sentences), "</s>", "<unk>"}
    assert sum(probability(model, context, word) for word in words) == pytest.approx(1, abs=1e-5)


def test_a_bigram_model_worked_by_hand(tmp_path):
    write_arpa([["a", "b"], ["a"]], 2, tmp_path / "lm.arpa")
    # Discounts 0.5 and 1. Words before a, b and </s>: 1, 1 and 2, which leaves 2/4 for the 4 symbols.
    unigram_b = 0.5 / 4 + 0.5 / 4
    model = load_arpa(tmp_path / "lm.arpa")
    assert probability(model, ["a"], "b") == pytest.approx(0.5 / 2 + 0.5 * unigram_b, rel=1e-5)
    assert probability(model, [], "b") == pytest.approx(0.5 * unigram_b, rel=1e-5)


def test_discounts_follow_chen_and_goodman():
    counts = np.repeat([1, 2, 3, 4, 9], [8, 4, 2, 1, 3])  # Y = 8 / (8 + 2 * 4)
    assert discounts(counts) == pytest.approx([0, 1 - 2 * 0.5 * 4 / 8, 2 - 3 * 0.5 * 2 / 4, 3 - 4 * 0.5 * 1 / 2])


@pytest.mark.skipif(not shutil.which("lmplz"), reason="needs KenLM's lmplz on the PATH; see docs/metrics.md")
def test_perplexity_on_yelp_is_that_of_lmplz(tmp_path, real):
    corpus = real("yelp-small").corpus
    write_arpa(chain(*corpus.words()), 5, tmp_path / "ours.arpa")
    text = "".join(f"{line}\n" for line in chain(*corpus.train.values()))
    command = ["lmplz", "-o", "5", "-S", "500M", "-T", tmp_path, "--arpa", tmp_path / "theirs.arpa"]
    subprocess.run(command, input=text.encode(), check=True, capture_output=True)
    dev = list(chain(*corpus.dev.values()))
    tokens = sum(len(line.split()) + 1 for line in dev)
    ours, theirs = (
        10 ** (-sum(map(load_arpa(tmp_path / name).score, dev)) / tokens) for name in ("ours.arpa", "theirs.arpa")
    )
    print(f"dev perplexity: ours {ours:.4f}, lmplz {theirs:.4f}")
    assert ours == pytest.approx(theirs, rel=0.005)
