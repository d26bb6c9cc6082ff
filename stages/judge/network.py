"""The judge in torch, for training: a frozen encoder, a low-rank adapter (Hu et al. 2022), and the answers' heads."""

from collections.abc import Sequence

import torch
import transformers
from tokenizers import Encoding
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from restyle.methods.adapter.network import Adapter
from restyle.metrics.quality.models import READER
from restyle.metrics.quality.network import Floats
from restyle.metrics.quality.reading import MARKS, Answers, in_view, marks, pooling
from restyle.nn.devices import device_of
from restyle.nn.hub import locate

_ADAPTED = ("query_proj", "value_proj", "dense")
_ADAPTER_GAIN, _HEAD_GAIN = 2.0, 0.3
"""These multiply the outputs, so that one learning rate suits both parts."""
_RARE_FAULT = -3.0
"""The log-odds of a fault at a token, before training."""


class _Adapted(nn.Module):
    def __init__(self, linear: nn.Linear, adapter: Adapter) -> None:
        super().__init__()
        self.linear, self.adapter = linear, adapter

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.add(self.linear(inputs), inputs @ self.adapter.down.t() @ self.adapter.up, alpha=_ADAPTER_GAIN)


class _Learnt(nn.Module):
    def __init__(self, adapters: Sequence[Adapter], width: int) -> None:
        super().__init__()
        answers = len(Answers._fields)
        self.adapters = nn.ModuleList(adapters)
        self.marks = nn.Parameter(torch.zeros(MARKS, width))
        self.whole, self.spots = (nn.Parameter(torch.zeros(inputs + 1, answers)) for inputs in (3 * width, width))


class JudgeNetwork:
    def __init__(self, layers: int, rank: int, device: torch.device) -> None:
        self.base = transformers.DebertaV2Model.from_pretrained(locate(READER), num_hidden_layers=layers)
        self.base.requires_grad_(False).eval()
        self._adapters = dict[str, Adapter]()
        for name, module in list(self.base.named_modules()):
            if name.endswith(_ADAPTED):
                self._adapters[name] = Adapter(module.in_features, module.out_features, rank)
                self.base.set_submodule(name, _Adapted(module, self._adapters[name]))
        self.learnt = _Learnt(list(self._adapters.values()), self.base.config.hidden_size).to(device)
        """All that is trained, and so all that a checkpoint holds."""
        self.base.to(device)

    def answer(self, pairs: Sequence[Encoding]) -> Tensor:
        """Return the log-odds as [pairs, answers]. `TunedJudge` computes the same without torch."""
        pooled, states, viewed = self.read(pairs)
        whole, spots = self._heads()
        faults = ((states @ spots[:-1] + spots[-1]).exp() * viewed).sum(1)
        return pooled @ whole[:-1] + whole[-1] - faults.log1p()

    def read(self, pairs: Sequence[Encoding]) -> tuple[Tensor, Tensor, Tensor]:
        """Return what each pair is as a whole, its tokens' states, and which of those each answer has in view."""
        marked = list(map(marks, pairs))
        ids, kinds, shares, viewed = (
            pad_sequence(list(map(torch.tensor, rows)), batch_first=True).to(device_of(self.learnt))
            for rows in ([pair.ids for pair in pairs], marked, map(pooling, marked), map(in_view, marked))
        )
        states = self._encode(ids, kinds)
        return (shares.mT @ states).flatten(1), states, viewed

    @torch.no_grad()
    def start_from(self, whole: Floats) -> None:
        self.learnt.whole.copy_(torch.from_numpy(whole) / _HEAD_GAIN)

    def weights(self) -> dict[str, Floats]:
        whole, spots = self._heads()
        found = {"marks": self.learnt.marks, "whole": whole, "spots": spots}
        for name, adapter in self._adapters.items():
            found |= {f"{name}.down": adapter.down, f"{name}.up": adapter.up * _ADAPTER_GAIN}
        return {name: matrix.detach().cpu().numpy() for name, matrix in found.items()}

    def _heads(self) -> tuple[Tensor, Tensor]:
        spots = self.learnt.spots * _HEAD_GAIN
        return self.learnt.whole * _HEAD_GAIN, torch.cat([spots[:-1], spots[-1:] + _RARE_FAULT])

    def _encode(self, ids: Tensor, kinds: Tensor) -> Tensor:
        """Run the layers with only the distances that occur. The library would project all 512 at every step."""
        embeddings, encoder, real = self.base.embeddings, self.base.encoder, ids != self.base.config.pad_token_id
        states: Tensor = embeddings.LayerNorm(embeddings.word_embeddings(ids) + self.learnt.marks[kinds])
        table, distances = encoder.get_rel_embedding(), encoder.get_rel_pos(states)
        middle, span = len(table) // 2, min(ids.shape[1], len(table) // 2)
        table, mask = table[middle - span : middle + span], encoder.get_attention_mask(real)
        for layer in encoder.layer:
            layer.attention.self.pos_ebd_size = span
            states = layer(states, mask, relative_pos=distances, rel_embeddings=table)[0]
        return states
