"""Drafted decoding on the hand-written graphs, against the Transformers library, on a tiny untrained T5 in float32."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import T5ForConditionalGeneration

from restyle.methods.adapter.decoder import Decoder, Graphs, Prefix
from restyle.methods.adapter.merging import merge
from restyle.methods.adapter.search import END, Answer, departures, greedy, score
from toy import tiny_t5

TOKENS = st.integers(3, 127)
PROMPTS = st.lists(st.lists(TOKENS, min_size=1, max_size=12), min_size=1, max_size=3)
LIMIT = 14


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    tiny_t5(folder := tmp_path_factory.mktemp("base"), [])
    return folder


@pytest.fixture(scope="module")
def t5(base):
    return T5ForConditionalGeneration.from_pretrained(base).requires_grad_(False)


@pytest.fixture(scope="module")
def graphs(base, tmp_path_factory):
    merge(base, {}, folder := tmp_path_factory.mktemp("graphs"), rounded=False)
    return Graphs(folder)


class Counting(Decoder):
    passes = 0

    def read(self, wanted):
        self.passes += 1
        super().read(wanted)


def log_probabilities(t5, prompt, answer):
    """Give a row for each token of the answer, and one for what follows it."""
    return t5(torch.tensor([prompt]), decoder_input_ids=torch.tensor([[0, *answer]])).logits[0].log_softmax(-1)


def plain_greedy(t5, prompt, answer=()):
    while len(answer) < LIMIT and END not in answer:
        answer = (*answer, int(log_probabilities(t5, prompt, answer)[-1].argmax()))
    return answer


@given(prompts=PROMPTS, data=st.data())
def test_drafted_and_plain_greedy_decoding_give_the_same_tokens(t5, graphs, prompts, data):
    expected, answers = [plain_greedy(t5, prompt) for prompt in prompts], []
    for row, right in enumerate(expected):
        draft = list(right)  # It is right but for some edits, as the source of a rewrite is.
        for start, size, new in data.draw(st.lists(st.tuples(*[st.integers(0, LIMIT)] * 2, st.lists(TOKENS)))):
            draft[start : start + size % 4] = new
        answers.append(Answer(Prefix(row), draft, LIMIT))
    assert [each.tokens for each in greedy(Decoder(graphs, prompts, []), answers)] == expected


def test_a_right_draft_takes_a_few_passes_where_none_takes_one_for_each_token(t5, graphs):
    right, passes = plain_greedy(t5, prompt := [5, 9, 70, 33]), []
    for draft in (right, []):
        greedy(decoder := Counting(graphs, [prompt], []), [Answer(Prefix(0), draft, LIMIT)])
        passes.append(decoder.passes)
    assert passes[0] <= 3 and passes[1] == len(right) == LIMIT


def test_far_tokens_are_seen_at_their_distance(t5, graphs):
    prompt, answer = [3 + place * 7 % 120 for place in range(150)], tuple(3 + place % 50 for place in range(140))
    (decoder := Decoder(graphs, [prompt], range(128))).read([end := Prefix(0, answer)])
    expected = log_probabilities(t5, prompt, answer)[-1].tolist()
    assert decoder.predictions[end].word_scores == pytest.approx(expected, abs=1e-3)


@given(prompt=st.lists(TOKENS, min_size=1, max_size=12))
def test_other_answers_leave_the_greedy_one_once_and_have_their_own_probabilities(t5, graphs, prompt):
    [best] = greedy(decoder := Decoder(graphs, [prompt], []), [Answer(Prefix(0), [], LIMIT)])
    starts = [each._replace(limit=LIMIT) for each in departures(decoder, best, 0, 3)]
    others = greedy(decoder, starts)
    assert len({best, *others}) == 4
    for (start, *_), other in zip(starts, others, strict=True):
        assert start.tokens[:-1] == best.tokens[: len(start.tokens) - 1]
        assert other.tokens == plain_greedy(t5, prompt, start.tokens)
        expected = log_probabilities(t5, prompt, other.tokens)[range(len(other.tokens)), other.tokens].sum()
        assert score(decoder, other, 0) == pytest.approx(expected.item(), abs=1e-3)


@given(prompts=PROMPTS)
def test_in_8_bits_a_prompt_gets_the_same_scores_whatever_stands_beside_it(rounded, prompts):
    found = []
    for own in (prompts, prompts[-1:]):
        (decoder := Decoder(rounded, own, range(128))).read(starts := [Prefix(row) for row in range(len(own))])
        found.append(decoder.predictions[starts[-1]].word_scores)
    assert found[0] == pytest.approx(found[1], abs=0.05)


@pytest.fixture(scope="module")
def rounded(base, tmp_path_factory):
    merge(base, {}, folder := tmp_path_factory.mktemp("rounded"))
    return Graphs(folder)
