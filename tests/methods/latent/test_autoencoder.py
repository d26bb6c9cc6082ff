from itertools import chain

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from restyle.core.errors import RestyleError
from restyle.core.vocabulary import END, MASK, PAD, UNK, Vocabulary
from restyle.methods.latent.autoencoder import Autoencoder, restore_words
from restyle.methods.latent.losses import contrastive_loss, cosines
from restyle.methods.latent.network import LatentTransformer
from restyle.methods.latent.training import AutoencoderTask, train_autoencoder
from restyle.nn.batching import pad
from restyle.nn.devices import CPU
from restyle.nn.loop import Session, update
from support import latent_settings

ROWS = st.lists(st.lists(st.integers(4, 11), max_size=6).map(lambda row: [*row, END]), min_size=1, max_size=4)


def network_for(**changes):
    torch.manual_seed(0)
    settings = latent_settings(autoencoder={"network": {"decoder_layers": 2, **changes}}).autoencoder
    return LatentTransformer(settings.network, 12).eval()


def pairs_of(toy):
    return list(zip(toy.train["calm"], toy.train["loud"], strict=True))


def task_for(toy, device=CPU, **changes):
    torch.manual_seed(0)
    settings = latent_settings(autoencoder=changes).autoencoder
    autoencoder = Autoencoder(toy.info, settings, Vocabulary.build(chain(*toy.words()), settings.vocabulary))
    autoencoder.network.to(device)
    return AutoencoderTask(autoencoder, toy, pairs_of(toy), 0)


@pytest.mark.parametrize(("centre", "each"), [(False, 0.75), (True, 0.25)])
def test_z_is_the_sum_of_sigmoids_over_the_real_tokens(centre, each):
    network = network_for(width=16, latent_size=16, centre=centre, position_gates=0)
    network.encoder_norm.weight.data.zero_()
    network.encoder_norm.bias.data.fill_(3).log_()
    latents = network.encode(pad([[5, 6, END], [END]], CPU))
    assert torch.allclose(latents, torch.tensor([[3 * each], [each]]).expand(2, 16))


NETWORK = network_for(tie_output=False, position_gates=5)  # Fewer than the longest row has positions.


@given(ROWS)
def test_padding_changes_no_latent(rows):
    alone = torch.cat([NETWORK.encode(pad([row], CPU)) for row in rows])
    assert torch.allclose(NETWORK.encode(pad(rows, CPU)), alone, atol=1e-5)


@given(ROWS)
def test_cached_decoding_is_greedy_under_teacher_forcing_and_keeps_its_limits(rows):
    latents, limits = NETWORK.encode(pad(rows, CPU)), torch.tensor([len(row) for row in rows])
    tokens = NETWORK.decode(latents, limits, torch.zeros_like(limits))
    logits = NETWORK.read_target(latents, tokens).detach()
    logits[..., [PAD, UNK, MASK]] = logits[:, 0, END] = -torch.inf
    for row, best, limit in zip(tokens.tolist(), logits.argmax(-1).tolist(), limits, strict=True):
        end = row.index(END)
        assert 1 <= end <= limit
        assert row[:end] == best[:end]
        assert set(row[end + 1 :]) <= {PAD}


def test_no_more_unknown_words_are_written_than_the_source_has():
    network = network_for()
    network.output_bias.data[UNK] = 100
    tokens = network.decode(torch.zeros(3, network.settings.latent_size), torch.tensor([5] * 3), torch.arange(3))
    assert (tokens == UNK).sum(1).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("output", "expected"),
    [("? and ? ate", "ann and bob ate"), ("? ate", "bob ate"), ("ate ?", "ate ann"), ("? ? ?", "ann bob")],
)
def test_unknown_words_come_back_by_their_neighbours(output, expected):
    vocabulary = Vocabulary(["and", "ate"])
    words = restore_words([*vocabulary.encode(output.split()), PAD], ["ann", "and", "bob", "ate"], vocabulary)
    assert " ".join(words) == expected


def test_eq_9_and_10_add_both_contrastive_terms_times_lambda(toy):
    task = task_for(toy, contrastive=True, contrast={"weight": 0.25, "batch_size": 9}, train={"batch_size": 27})
    task.network.eval()
    losses, encode = task.losses(0), task.autoencoder.encode
    calm, loud, _ = map(encode, toy.words())
    first = encode([list(chain(*toy.words()))[row] for row in task.batches[0][:9]])
    plain = task_for(toy, train={"batch_size": 27})
    plain.network.eval()
    assert plain.losses(0) == {"reconstruction": losses["reconstruction"]}
    assert losses["diff"].item() == pytest.approx(0.25 * contrastive_loss(calm, loud, 0.1, "mean").item(), rel=1e-4)
    assert losses["same"].item() == pytest.approx(0.25 * contrastive_loss(first, first, 0.1, "mean").item(), rel=1e-4)


def test_noise_reaches_the_decoder_and_not_the_contrastive_terms(toy):
    losses = []
    for noise in (0.0, 1.0):
        task = task_for(toy, contrastive=True, noise=noise)
        task.network.eval()
        losses.append(task.losses(0))
    clean, noisy = losses
    assert [name for name in clean if clean[name] != noisy[name]] == ["reconstruction"]


def test_the_two_views_of_a_sentence_have_their_own_dropout(toy, monkeypatch):
    views = []

    def record(anchors, partners, *_):
        views.append((anchors, partners))
        return 0

    monkeypatch.setattr("restyle.methods.latent.training.contrastive_loss", record)
    task_for(toy, contrastive=True).losses(0)
    anchors, partners = views[-1]
    assert (anchors != partners).any(1).all()
    assert cosines(anchors, partners).diagonal().min() > 0.95


def test_contrast_draws_retrieved_pairs_together(toy, toy_autoencoder):
    settings = latent_settings(autoencoder={"contrastive": True}).autoencoder
    contrastive, _ = train_autoencoder(toy, settings, seed=1, session=Session(CPU), pairs=pairs_of(toy))
    plain, drawn = (
        contrastive_loss(*map(autoencoder.encode, toy.words()[:2]), 0.1, "mean")
        for autoencoder in (toy_autoencoder, contrastive)
    )
    assert drawn < plain / 2


def test_contrast_without_pairs_is_refused(toy):
    settings = latent_settings(autoencoder={"contrastive": True}).autoencoder
    with pytest.raises(RestyleError, match=r"Lower latent\.retrieval\.pairs\.threshold"):
        train_autoencoder(toy, settings, seed=1, session=Session(CPU))


def test_a_step_reads_nothing_back_from_the_device(toy):
    task = task_for(toy, torch.device("meta"), contrastive=True)
    logged = update(task, torch.optim.SGD(task.network.parameters()), task.settings.train, 0)
    assert {value.device.type for value in logged.values()} == {"meta"}


def test_a_saved_autoencoder_reconstructs(toy, toy_autoencoder, tmp_path):
    toy_autoencoder.save(tmp_path / "autoencoder")
    sentences = [*chain(*toy.words()), []]
    assert Autoencoder.load(tmp_path / "autoencoder").reconstruct(sentences) == sentences
