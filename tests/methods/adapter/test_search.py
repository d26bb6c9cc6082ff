"""Drafted decoding on the hand-written graphs, against the Transformers library, on a tiny untrained T5 in float32."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import T5ForConditionalGeneration

from restyle.methods.adapter.decoder import Decoder, Graphs
from restyle.methods.adapter.merging import merge
from restyle.methods.adapter.search import END, Answer, departures, greedy, score
from toy import tiny_t5

TOKENS = st.integers(3, 127)
PROMPT = st.lists(TOKENS, min_size=1, max_size=12)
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


@given(prompt=PROMPT, starts=st.lists(st.lists(TOKENS, max_size=2).map(tuple), min_size=1, max_size=3), data=st.data())
def test_drafted_and_plain_greedy_decoding_give_the_same_tokens(t5, graphs, prompt, starts, data):
    expected, answers = [plain_greedy(t5, prompt, start) for start in starts], []
    for given_tokens, right in zip(starts, expected, strict=True):
        draft = list(right)  # It is right but for some edits, as the source of a rewrite is.
        for start, size, new in data.draw(st.lists(st.tuples(*[st.integers(0, LIMIT)] * 2, st.lists(TOKENS)))):
            draft[start : start + size % 4] = new
        answers.append(Answer(given_tokens, draft, LIMIT))
    assert greedy(Decoder(graphs, prompt, []), answers) == expected


def test_a_right_draft_takes_a_few_passes_where_none_takes_one_for_each_token(t5, graphs):
    right, passes = plain_greedy(t5, prompt := [5, 9, 70, 33]), []
    for draft in (right, []):
        greedy(decoder := Counting(graphs, prompt, []), [Answer((), draft, LIMIT)])
        passes.append(decoder.passes)
    assert passes[0] <= 3 and passes[1] == len(right) == LIMIT


def test_far_tokens_are_seen_at_their_distance(t5, graphs):
    prompt, answer = [3 + place * 7 % 120 for place in range(150)], tuple(3 + place % 50 for place in range(140))
    (decoder := Decoder(graphs, prompt, range(128))).read([answer])
    expected = log_probabilities(t5, prompt, answer)[-1].tolist()
    assert decoder.predictions[answer].word_scores == pytest.approx(expected, abs=1e-3)


@given(prompt=PROMPT)
def test_other_answers_leave_the_greedy_one_once_and_have_their_own_probabilities(t5, graphs, prompt):
    [best] = greedy(decoder := Decoder(graphs, prompt, []), [Answer((), [], LIMIT)])
    starts = [each._replace(limit=LIMIT) for each in departures(decoder, best, 0, 3)]
    others = greedy(decoder, starts)
    assert len({best, *others}) == 4
    for (start, *_), other in zip(starts, others, strict=True):
        assert start[:-1] == best[: len(start) - 1]
        assert other == plain_greedy(t5, prompt, start)
        expected = log_probabilities(t5, prompt, other)[range(len(other)), list(other)].sum()
        assert score(decoder, other, 0) == pytest.approx(expected.item(), abs=1e-3)
