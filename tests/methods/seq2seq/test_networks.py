import pytest
import torch
import transformers

from restyle.data.corpus import Pair
from restyle.methods.seq2seq.refilling import Refiller, word_pulls
from restyle.methods.seq2seq.training import GeneratorTask
from restyle.nn.batching import pad
from restyle.nn.devices import CPU
from restyle.nn.pretrained import freeze, open_encoder, open_generator
from restyle.nn.settings import Base
from restyle.text.tokens import Tokenizer

TINY = Base(model=None, revision=None)
BAD, GOOD = (
    [f"the {thing} was {word} ." for thing in ("tea", "man") for word in words] * 100
    for words in (("cold", "rude"), ("warm", "kind"))
)


def test_the_loss_is_the_networks_own_over_the_tokens_of_the_pairs():
    torch.manual_seed(0)
    network, tokenizer = open_generator(TINY, BAD + GOOD)
    pairs = [Pair(BAD[0], GOOD[0], "bad", "good"), Pair("rude", "kind", "bad", "good")]
    task = GeneratorTask(network.eval(), tokenizer, pairs, 2, 0)
    network.final_logits_bias.fill_(-1e4)[0, task.tokens] = 0
    sources, targets = zip(*task.rows, strict=True)
    sources = pad(sources, CPU, tokenizer.pad_token_id)
    own = network(sources, attention_mask=sources != tokenizer.pad_token_id, labels=pad(targets, CPU, -100)).loss
    assert task.losses(0)["rewrite"].item() == pytest.approx(own.item(), rel=0.02)  # It may be in bfloat16.


def test_only_the_upper_layers_of_a_frozen_network_learn_and_nothing_is_dropped():
    sizes = {"vocab_size": 9, "d_model": 8, "d_kv": 4, "d_ff": 8, "num_heads": 2, "num_layers": 2, "dropout_rate": 0.5}
    freeze(network := transformers.T5ForConditionalGeneration(transformers.T5Config(**sizes)).train(), 0.5)
    learning = {name.partition(".layer.")[0] for name, weight in network.named_parameters() if weight.requires_grad}
    assert learning == {"encoder.block.1", "decoder.block.1"}
    tokens = torch.arange(9)[None]
    assert torch.equal(*(network(tokens, decoder_input_ids=tokens).logits for _ in range(2)))


def test_a_style_word_is_refilled_with_the_likeliest_word_of_the_other_style():
    torch.manual_seed(0)
    encoder, pieces = open_encoder(TINY, BAD + GOOD)
    network = transformers.RobertaForMaskedLM(encoder.config)
    refiller = Refiller(network, pieces, Tokenizer(), word_pulls(BAD, GOOD, Tokenizer()))
    assert sorted(refiller.fillers) == ["kind", "warm"]
    warm, kind = (pieces(f" {word}", add_special_tokens=False)["input_ids"] for word in ("warm", "kind"))
    bias = network.get_output_embeddings().bias.detach()
    bias[warm], bias[kind] = 20, 0
    texts = ["Cold tea, for us at 5.", "the tea was tea", "the <mask> was cold", "cold tea and a rude man"]
    assert refiller.rewrite(texts) == ["Warm tea, for us at 5.", *texts[1:]]
