"""Text and untrained networks of the real ones' sizes, so that the check of a GPU needs no download."""

import json
import string
from collections.abc import Iterable
from dataclasses import replace
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors

from restyle.data.corpora.demo import generate_demo
from restyle.data.corpora.prepare import prepare
from restyle.data.corpora.settings import DemoData
from restyle.data.corpus import Corpus
from restyle.methods.adapter.prompts import Grade, Need, check_prompt, rewrite_prompt

_WORDS = 9000
"""The papers' Yelp text has about this many."""
_TOKENS = 50_265
"""RoBERTa has this many."""


def stand_in_corpus(sentences: int) -> Corpus:
    """Generate the demo's text, with two invented words in each training sentence to make its vocabulary large."""
    corpus = prepare(generate_demo(DemoData(source="demo", sentences=sentences, held_out=32, seed=0))).corpus
    syllables = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou")]
    words = cycle(map("".join, islice(product(syllables, repeat=3), _WORDS)))
    train = {style: [f"{next(words)} {next(words)} {line}" for line in lines] for style, lines in corpus.train.items()}
    return replace(corpus, train=train, typed=None)


def stand_in_t5(folder: Path, words: Iterable[str], **sizes: int) -> None:
    """Save an untrained T5, whose tokens are these words, those of the prompts, and single letters."""
    asked = " ".join([*Need, *Grade, rewrite_prompt("", ""), check_prompt("", "", "")]).split()
    whole = [(f"▁{word}", -1.0) for word in sorted({*asked, *words})]
    letters = [(letter, -5.0) for letter in f"▁{string.ascii_letters}1.,!:?/>éäüß"]
    specials = ["<pad>", "</s>", "<unk>"]
    tokenizer = Tokenizer(models.Unigram([*((token, 0) for token in specials), *whole, *letters], 2))
    tokenizer.add_special_tokens(specials)
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    tokenizer.decoder = decoders.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    config = transformers.T5Config(**sizes, feed_forward_proj="gated-gelu", tie_word_embeddings=False)
    t5 = transformers.T5ForConditionalGeneration(config)
    t5.lm_head.weight = torch.nn.Parameter(torch.randn_like(t5.lm_head.weight) * 2 / sizes["d_model"] ** 0.5)
    t5.save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))


def stand_in_models(corpus: Corpus, folder: Path) -> dict[str, Any]:
    """Save networks shaped as flan-t5-large, distilroberta-base and MiniLM. Return the parameters that name them."""
    learner = ByteLevelBPETokenizer()
    lines = (line for some in corpus.train.values() for line in some)
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    learner.train_from_iterator(lines, _TOKENS, special_tokens=specials, show_progress=False)
    learner.save_model(str(folder))
    filler = {f"unused{number}": number for number in range(learner.get_vocab_size(), _TOKENS)}
    (folder / "vocab.json").write_text(json.dumps(learner.get_vocab() | filler), encoding="utf-8")
    tokenizer = transformers.RobertaTokenizer.from_pretrained(folder)

    encoder = {"vocab_size": _TOKENS, "num_hidden_layers": 6}
    networks = {
        "critic": transformers.RobertaForMaskedLM(transformers.RobertaConfig(**encoder)),
        "embedder": transformers.RobertaModel(
            transformers.RobertaConfig(hidden_size=384, intermediate_size=1536, **encoder)
        ),
    }
    for name, network in networks.items():
        network.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    words = {word for some in corpus.train.values() for line in some for word in line.split()}
    stand_in_t5(folder / "generator", words, vocab_size=32_128, d_model=1024, d_ff=2816, num_layers=24, num_heads=16)
    generator, critic, embedder = ({"model": str(folder / name), "revision": None} for name in ("generator", *networks))
    return {
        "seq2seq": {"base": generator, "critic": {"base": critic}},
        "latent": {"retrieval": {"embedding": embedder}},
    }
