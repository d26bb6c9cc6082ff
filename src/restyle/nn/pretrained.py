"""Opening the networks that training starts from, and exporting them to CTranslate2."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers
from ctranslate2.converters import TransformersConverter
from tokenizers import ByteLevelBPETokenizer
from torch import nn

from restyle.core.errors import RestyleError
from restyle.nn.hub import opening
from restyle.nn.settings import Base, PretrainedModel

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_TINY_WIDTH, _TINY_WORDS = 64, 800


def open_generator(base: Base, texts: Iterable[str], key: str = "seq2seq.base") -> tuple[Any, Any]:
    """Load the network and its tokeniser. Only the tiny one learns its tokens from `texts`."""
    if base.model:
        return _open(transformers.AutoModelForSeq2SeqLM, base, key)
    tokenizer, sizes = _learn_tokenizer(texts), {"layers": 1, "attention_heads": 4, "ffn_dim": 2 * _TINY_WIDTH}
    both = {f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()}
    config = transformers.BartConfig(
        vocab_size=len(tokenizer),
        d_model=_TINY_WIDTH,
        dropout=0.0,
        init_std=0.1,
        normalize_before=False,
        max_position_embeddings=512,
        **both,
    )
    return transformers.BartForConditionalGeneration(config), tokenizer


def open_encoder(base: Base, texts: Iterable[str]) -> tuple[Any, Any]:
    if base.model:
        return _open(transformers.AutoModel, base, "seq2seq.critic.base")
    tokenizer, sizes = _learn_tokenizer(texts), {"num_hidden_layers": 1, "num_attention_heads": 4}
    config = transformers.RobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=_TINY_WIDTH,
        intermediate_size=_TINY_WIDTH,
        initializer_range=0.1,
        **sizes,
    )
    return transformers.RobertaModel(config), tokenizer


def open_masked_model(base: Base) -> tuple[Any, Any]:
    if not base.model:
        raise RestyleError("Masking and refilling needs a pretrained seq2seq.critic.base. Set pairs.refilled to 0.")
    return _open(transformers.AutoModelForMaskedLM, base, "seq2seq.critic.base")


def _open(kind: Any, base: Base, key: str) -> tuple[Any, Any]:
    with opening(PretrainedModel(model=str(base.model), revision=base.revision), key) as folder:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        network = kind.from_pretrained(folder, use_safetensors=True, dtype=torch.float32)
    # The embeddings are a third of the weights, and a few thousand sentences would move few of them.
    network.get_input_embeddings().requires_grad_(False)
    if base.frozen:
        freeze(network, base.frozen)
    return network, tokenizer


def freeze(network: nn.Module, share: float) -> None:
    """Train only the upper layers of each stack, without dropout: a run that short sees few sentences twice."""
    network.requires_grad_(False)
    for name, module in network.named_modules():
        if isinstance(module, nn.ModuleList) and not any(map(str.isdigit, name.split("."))):
            module[int(share * len(module)) :].requires_grad_(True)
    remove_dropout(network)


def remove_dropout(network: nn.Module) -> None:
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0
        for key in ("dropout", "activation_dropout"):
            if isinstance(getattr(module, key, None), float):
                setattr(module, key, 0.0)


def _learn_tokenizer(texts: Iterable[str]) -> Any:
    learner = ByteLevelBPETokenizer()
    learner.train_from_iterator(
        texts, _TINY_WORDS, special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"], show_progress=False
    )
    with TemporaryDirectory() as folder:
        learner.save_model(folder)
        return transformers.RobertaTokenizer.from_pretrained(folder)


def encode(tokenizer: Any, texts: list[str], longest: int) -> list[list[int]]:
    return tokenizer(texts, truncation=True, max_length=longest, split_special_tokens=True)["input_ids"]


def save(network: Any, tokenizer: Any, folder: Path) -> None:
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def export(saved: Path, folder: Path) -> None:
    """Convert what `save` wrote to CTranslate2."""
    try:
        TransformersConverter(str(saved)).convert(str(folder), quantization="int8", force=True)
    except ValueError as error:
        raise RestyleError(f"CTranslate2 cannot run this network: {error}") from None
    shutil.copyfile(saved / "tokenizer.json", folder / "tokenizer.json")
