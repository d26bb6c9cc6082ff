"""Building heads.npz from pinned sentences and models. It is the stage `heads` of bundling/dvc.yaml."""

from functools import partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from restyle.core.storage import whole_file
from restyle.data.corpora.download import download, sources
from restyle.metrics.quality.encoding import LAYERS, encode_texts
from restyle.metrics.quality.fitting.examples import SENTENCES, fault_examples, opinion_examples
from restyle.metrics.quality.fitting.fit import fit_heads
from restyle.metrics.quality.models import READER
from restyle.metrics.quality.network import OnnxEncoder
from restyle.nn.hub import locate
from restyle.nn.settings import PretrainedModel

_CONFIRMER = PretrainedModel(model="openai-community/gpt2", revision="607a30d783dfa663caf39e06633721c8d4cfcd7e")
_BATCH = 24


@torch.inference_mode()
def log_probabilities(texts: list[str]) -> list[float]:
    tokenizer = AutoTokenizer.from_pretrained(folder := locate(_CONFIRMER))
    network = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.bfloat16)
    words = network.lm_head.weight.float()
    centred = (words - words.mean(0)).bfloat16()  # GPT-2's logits lie near -100, where bfloat16 is too coarse.
    rows = [(tokenizer.bos_token_id, *row) for row in tokenizer(texts)["input_ids"]]
    found: dict[tuple[int, ...], float] = {}
    for _, group in groupby(sorted(rows, key=len), key=len):
        for tokens in torch.tensor(list(group)).split(_BATCH):
            logits = network.transformer(tokens[:, :-1], use_cache=False).last_hidden_state @ centred.T
            sums = logits.float().log_softmax(-1).gather(2, tokens[:, 1:, None]).sum((1, 2))
            found |= dict(zip(map(tuple, tokens.tolist()), sums.tolist(), strict=True))
    return [found[row] for row in rows]


def build_heads(path: Path) -> None:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        download((sources()[name] for name in SENTENCES), folder)
        reader = partial(encode_texts, OnnxEncoder(READER, folder, LAYERS))
        fitted = fit_heads(reader, fault_examples(folder, log_probabilities), opinion_examples(folder))
    with whole_file(path) as draft, draft.open("wb") as stream:
        np.savez(stream, **fitted._asdict())
