"""Text and untrained networks of the real ones' sizes, so that the check of a GPU needs no download."""

import json
from dataclasses import replace
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any

import transformers
from tokenizers import ByteLevelBPETokenizer

from restyle.data.corpora.demo import generate_demo
from restyle.data.corpora.prepare import prepare
from restyle.data.corpora.settings import DemoData
from restyle.data.corpus import Corpus

_WORDS = 9000
"""The papers' Yelp text has about this many."""
_TOKENS = 50_265
"""BART and RoBERTa have this many."""


def stand_in_corpus(sentences: int) -> Corpus:
    """Generate the demo's text, with two invented words in each training sentence to make its vocabulary large."""
    corpus = prepare(generate_demo(DemoData(source="demo", sentences=sentences, held_out=32, seed=0))).corpus
    syllables = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou")]
    words = cycle(map("".join, islice(product(syllables, repeat=3), _WORDS)))
    train = {style: [f"{next(words)} {next(words)} {line}" for line in lines] for style, lines in corpus.train.items()}
    return replace(corpus, train=train, typed=None)


def stand_in_models(corpus: Corpus, folder: Path) -> dict[str, Any]:
    """Save networks shaped as bart-base, distilroberta-base and MiniLM. Return the parameters that name them."""
    learner = ByteLevelBPETokenizer()
    lines = (line for some in corpus.train.values() for line in some)
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    learner.train_from_iterator(lines, _TOKENS, special_tokens=specials, show_progress=False)
    learner.save_model(str(folder))
    filler = {f"unused{number}": number for number in range(learner.get_vocab_size(), _TOKENS)}
    (folder / "vocab.json").write_text(json.dumps(learner.get_vocab() | filler), encoding="utf-8")
    tokenizer = transformers.RobertaTokenizer.from_pretrained(folder)

    stack = {"layers": 6, "attention_heads": 12, "ffn_dim": 3072}
    both = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in stack.items()}
    encoder = {"vocab_size": _TOKENS, "num_hidden_layers": 6}
    networks = {
        "generator": transformers.BartForConditionalGeneration(
            transformers.BartConfig(vocab_size=_TOKENS, d_model=768, normalize_before=False, **both)
        ),
        "critic": transformers.RobertaForMaskedLM(transformers.RobertaConfig(**encoder)),
        "embedder": transformers.RobertaModel(
            transformers.RobertaConfig(hidden_size=384, intermediate_size=1536, **encoder)
        ),
    }
    for name, network in networks.items():
        network.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    generator, critic, embedder = ({"model": str(folder / name), "revision": None} for name in networks)
    return {
        "seq2seq": {"base": generator, "critic": {"base": critic}},
        "latent": {"retrieval": {"embedding": embedder}},
    }
