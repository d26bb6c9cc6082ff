"""Opening the encoder that a critic starts from, and exporting it to CTranslate2."""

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


def open_encoder(base: Base, texts: Iterable[str]) -> tuple[Any, Any]:
    if base.model:
        return _open(transformers.AutoModel, base)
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
    return _open(transformers.AutoModelForMaskedLM, base)


def _open(kind: Any, base: Base) -> tuple[Any, Any]:
    with opening(PretrainedModel(model=str(base.model), revision=base.revision), "seq2seq.critic.base") as folder:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        network = kind.from_pretrained(folder, use_safetensors=True, dtype=torch.float32)
    # The embeddings are a third of the weights, and a few thousand sentences would move few of them.
    network.get_input_embeddings().requires_grad_(False)
    if base.frozen:
        freeze(network, base.frozen)
    return network, tokenizer


def freeze(network: nn.Module, share: float) -> None:
    """Train only the upper layers, without dropout: a run that short sees few sentences twice."""
    network.requires_grad_(False)
    for name, module in network.named_modules():
        if isinstance(module, nn.ModuleList) and not any(map(str.isdigit, name.split("."))):
            module[int(share * len(module)) :].requires_grad_(True)
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0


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


def export(network: Any, tokenizer: Any, folder: Path) -> None:
    with TemporaryDirectory() as saved:
        network.save_pretrained(saved)
        tokenizer.save_pretrained(saved)
        try:
            TransformersConverter(saved).convert(str(folder), quantization="int8", force=True)
        except ValueError as error:
            raise RestyleError(f"CTranslate2 cannot run this network: {error}") from None
        shutil.copyfile(Path(saved, "tokenizer.json"), folder / "tokenizer.json")
