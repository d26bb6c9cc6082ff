import torch
import transformers

from restyle.methods.seq2seq.refilling import Refiller, word_pulls
from restyle.nn.pretrained import freeze, open_encoder
from restyle.nn.settings import Base
from restyle.text.tokens import Tokenizer

TINY = Base(model=None, revision=None)
BAD, GOOD = (
    [f"the {thing} was {word} ." for thing in ("tea", "man") for word in words] * 100
    for words in (("cold", "rude"), ("warm", "kind"))
)


def test_only_the_upper_layers_of_a_frozen_network_learn_and_nothing_is_dropped():
    sizes = {"vocab_size": 9, "hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 2}
    freeze(network := transformers.RobertaModel(transformers.RobertaConfig(num_hidden_layers=2, **sizes)).train(), 0.5)
    assert {name[:15] for name, weight in network.named_parameters() if weight.requires_grad} == {"encoder.layer.1"}
    assert torch.equal(*(network(torch.arange(9)[None]).last_hidden_state for _ in range(2)))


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
