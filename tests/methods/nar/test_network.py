import pytest
import torch
from hypothesis import given

from restyle.core.vocabulary import END, MASK, PAD, UNK, Vocabulary
from restyle.methods.nar.decoding import decode_autoregressive, decode_length_candidates, mask_predict, parallel_tokens
from restyle.methods.nar.losses import reconstruction_loss
from restyle.methods.nar.network import copy_positions
from restyle.methods.nar.unknown_words import output_words
from restyle.nn.batching import pad
from restyle.nn.devices import CPU
from support import SENTENCES, nar_network, nar_settings


def decode(model, rows):
    source = model.encode(pad(rows, CPU))
    tokens = (
        decode_autoregressive(model, source, 1, 3)
        if model.autoregressive
        else decode_length_candidates(model, source, 1, nar_settings().decoding)
    )
    return [[token for token in row if token != PAD] for row in tokens.tolist()]


@pytest.mark.parametrize("autoregressive", [True, False])
@given(rows=SENTENCES)
def test_a_padded_batch_gives_what_single_sentences_give(autoregressive, rows):
    model = nar_network(autoregressive)
    outputs = decode(model, rows)
    assert outputs == [decode(model, [row])[0] for row in rows]
    for row, output in zip(rows, outputs, strict=True):
        assert output.index(END) == len(output) - 1 > 0
        assert not {UNK, MASK} & set(output)
        assert len(output) <= len(row) + (3 if autoregressive else 2)


@given(SENTENCES)
def test_cached_decoding_equals_uncached(rows):
    model, target = nar_network(True), pad(rows[::-1], CPU)
    source, cache = model.encode(pad(rows, CPU)), {}
    steps = [
        model.decode_step(source, 2, target[:, step - 1] if step else None, position, cache)
        for step, position in enumerate(model.positions(target.shape[1]))
    ]
    torch.testing.assert_close(torch.stack(steps, 1), model.read_target(source, 2, target))


def test_the_nar_decoder_sees_only_the_length_of_its_target_and_the_style():
    model = nar_network(False)
    source = model.encode(torch.tensor([[4, 5, 6, END]]))
    first, second = torch.tensor([[7, 8, END]]), torch.tensor([[9, 4, END]])
    assert torch.equal(model.read_target(source, 0, first), model.read_target(source, 0, second))
    assert not torch.allclose(model.read_target(source, 0, first), model.read_target(source, 1, first))


def test_no_nar_position_attends_to_itself_but_the_styles():
    model, masks = nar_network(False), []
    for attention in (model.decoder[0].own, model.decoder[0].positional):
        attention.register_forward_hook(lambda _module, inputs, _output: masks.append(inputs[2][0, 0].int().tolist()))
    model.decode_parallel(model.encode(torch.tensor([[4, END]])), 0, torch.tensor([2]), 3)
    assert masks == [[[1, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 0], [1, 1, 1, 0]]] * 2


def test_copy_positions_run_from_the_first_word_to_the_end_token():
    positions = copy_positions(torch.tensor([5, 5, 3]), torch.tensor([5, 3, 5]), 5)
    assert positions.tolist() == [[0, 1, 2, 3, 4], [0, 2, 4, 4, 4], [0, 1, 1, 2, 2]]


@pytest.mark.parametrize(("length_score", "length_cost"), [("mean", 0), ("sum", 0), ("sum", 50)])
def test_the_likeliest_length_is_chosen(length_score, length_cost):
    model = nar_network(False, tie_output=True)
    source, scores = model.encode(torch.tensor([[4, 9, 6, 7, 5, END]])), {}
    for length in range(4, 9):
        logits = model.logits(model.decode_parallel(source, 0, torch.tensor([length]), length), 0)
        tokens = parallel_tokens(logits, source, torch.tensor([length]))[0]
        log_probabilities = logits[0].log_softmax(-1)[range(length), tokens]
        scores[tuple(tokens.tolist())] = getattr(log_probabilities, length_score)() - length_cost * abs(length - 6)
    settings = nar_settings(decoding={"length_score": length_score, "length_cost": length_cost}).decoding
    chosen = decode_length_candidates(model, source, 0, settings)[0]
    assert tuple(chosen[chosen != PAD].tolist()) == max(scores, key=scores.get)


@pytest.mark.parametrize("iterative", [False, True])
def test_a_rescorer_chooses_the_candidate_that_it_finds_likeliest_in_each_row(iterative):
    model, rescorer, settings = nar_network(False), nar_network(True), nar_settings().decoding
    rows = [[4, 9, 6, 7, 5, END], [8, 8, 4, END], [5, 6, 9, 9, 7, 4, 8, END]]
    batch = model.encode(pad(rows, CPU))
    chosen = decode_length_candidates(model, batch, 0, settings, iterative=iterative, rescorer=rescorer)
    for row, written in zip(rows, chosen, strict=True):
        source, scores = model.encode(torch.tensor([row])), {}
        for length in range(len(row) - 2, len(row) + 3):
            lengths = torch.tensor([length])
            if iterative:
                tokens, _ = mask_predict(model, source, 0, lengths, length, settings.iterations)
            else:
                tokens = parallel_tokens(
                    model.logits(model.decode_parallel(source, 0, lengths, length), 0), source, lengths
                )
            scores[tuple(tokens[0].tolist())] = reconstruction_loss(rescorer, rescorer.encode(source.tokens), 0, tokens)
        assert tuple(written[written != PAD].tolist()) == min(scores, key=scores.get)
    assert not chosen.equal(decode_length_candidates(model, batch, 0, settings, iterative=iterative))


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ([UNK, 4, 4, UNK], "zoë and and kim"),
        ([4, 4, UNK], "and and kim"),
        ([4, 4, UNK, UNK], "and and zoë kim"),
        ([UNK, UNK, UNK], "zoë kim"),
    ],
)
def test_unknown_words_are_copied_back_in_order_and_never_twice(output, expected):
    assert output_words(output, ["zoë", "and", "kim"], Vocabulary(["and"])) == expected.split()
