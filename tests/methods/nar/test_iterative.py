import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional

from restyle.core.vocabulary import END, MASK, PAD
from restyle.methods.nar.decoding import decode_length_candidates, mask_predict
from restyle.methods.nar.losses import Guide, mask_each, mask_some, slot_likelihoods
from restyle.methods.nar.model import NarModel
from restyle.methods.nar.settings import InferenceSettings
from restyle.nn.batching import pad
from restyle.nn.devices import CPU
from support import SENTENCES, nar_network, nar_settings


def test_eq_7_counts_only_the_masked_slots():
    logits = torch.tensor([0.125, 0.125, 0.25, 0.5]).log().expand(2, 3, 4)
    predicted = torch.tensor([[True, True, False], [False, False, False]])
    result = slot_likelihoods(logits, torch.tensor([[3, 1, END], [3, END, PAD]]), predicted)
    assert result.sum.tolist() == pytest.approx([-4 * math.log(2), 0])
    assert result.mean.tolist() == pytest.approx([-2 * math.log(2), 0])


def test_the_number_of_masks_is_uniform_and_any_word_is_as_likely():
    torch.manual_seed(0)
    masked = mask_some(torch.tensor([[5, 6, 7, 8, END, PAD]]).expand(4000, -1)) == MASK
    assert (masked.sum(1).bincount() / 4000).tolist() == pytest.approx([0, 0.25, 0.25, 0.25, 0.25], abs=0.025)
    assert masked.float().mean(0).tolist() == pytest.approx([0.625] * 4 + [0, 0], abs=0.025)


def test_masking_again_takes_each_word_by_chance_and_never_the_end():
    torch.manual_seed(0)
    masked = mask_each(torch.tensor([[5, 6, END, PAD]]).expand(4000, -1), 0.3) == MASK
    assert masked.float().mean(0).tolist() == pytest.approx([0.3, 0.3, 0, 0], abs=0.025)


def eq_8(model, row, words, iterations):
    """One sentence, word by word, as the paper writes it."""
    source, tokens, scores = model.encode(torch.tensor([row])), [MASK] * words, [0.0] * words
    for k in range(iterations):
        again = sorted(range(words), key=scores.__getitem__)[: words * (iterations - k) // iterations]
        inputs = [MASK if slot in again else token for slot, token in enumerate(tokens)]
        predictions = model.logits(model.decode_slots(source, 1, torch.tensor([[*inputs, END]])), 1)[0].log_softmax(-1)
        for slot in again:
            tokens[slot] = 4 + int(predictions[slot, 4:].argmax())
            scores[slot] = predictions[slot, tokens[slot]].item()
    return tokens, scores


@given(SENTENCES, st.integers(1, 5))
def test_mask_predict_on_a_padded_batch_is_eq_8(rows, iterations):
    model, lengths = nar_network(False), [len(row) for row in reversed(rows)]
    found = mask_predict(model, model.encode(pad(rows, CPU)), 1, torch.tensor(lengths), max(lengths), iterations)
    for row, length, tokens, scores in zip(rows, lengths, *found, strict=True):
        expected_tokens, expected_scores = eq_8(model, row, length - 1, iterations)
        assert tokens[tokens != PAD].tolist() == [*expected_tokens, END]
        assert scores[: length - 1].tolist() == pytest.approx(expected_scores, abs=1e-5)
        assert not scores[length - 1 :].any()


@pytest.mark.parametrize("length_score", ["mean", "sum"])
def test_the_likeliest_length_is_chosen_after_the_last_pass(length_score):
    model, row = nar_network(False), [4, 9, 6, 7, 5, END]
    candidates = [eq_8(model, row, words, 4) for words in range(3, 8)]
    best, _ = max(candidates, key=lambda found: sum(found[1]) / (len(found[1]) if length_score == "mean" else 1))
    settings = nar_settings(decoding={"length_score": length_score}).decoding
    chosen = decode_length_candidates(model, model.encode(torch.tensor([row])), 1, settings, iterative=True)[0]
    assert chosen[chosen != PAD].tolist() == [*best, END]


def test_the_style_loss_mixes_soft_outputs_at_the_masks_with_one_hot_words(classifier):
    guide, words = Guide(classifier, classifier.vocabulary), len(classifier.vocabulary)
    observed = torch.tensor([[5, MASK, 7, MASK, END]])
    soft = torch.rand(1, 5, words, generator=torch.Generator().manual_seed(0)).softmax(-1).requires_grad_()
    mixed = soft.where((observed == MASK)[..., None], functional.one_hot(observed, words))
    loss = guide.style_loss(soft, observed != PAD, 1, observed)
    assert loss.item() == pytest.approx(guide.style_loss(mixed, observed != PAD, 1).item(), rel=1e-5)
    assert torch.autograd.grad(loss, soft)[0][0].any(1).tolist() == [False, True, False, True, False]


@pytest.mark.parametrize(("iterations", "radius"), [(1, 0), (3, 1)])
def test_k_and_b_change_in_a_saved_model_and_all_lengths_share_each_pass(
    demo, classifier, tmp_path, monkeypatch, iterations, radius
):
    NarModel(demo.corpus.info, nar_settings(iterative=True), classifier.vocabulary).save(tmp_path / "model")
    model, batches = NarModel.load(tmp_path / "model"), []
    model.decode_with(InferenceSettings(iterations=iterations, length_radius=radius))
    decode = model.network.decode_slots
    monkeypatch.setattr(model.network, "decode_slots", lambda *given: batches.append(len(given[-1])) or decode(*given))
    (output,) = model.transfer(["the soup was very bland ."], "positive")
    assert batches == [2 * radius + 1] * iterations
    assert model.passes(output) == iterations
