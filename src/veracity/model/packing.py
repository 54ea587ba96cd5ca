"""A batch's prefix tree as one row with a dense mask, for passes that need gradients or the output head."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from veracity.model import tree
from veracity.model.forward import ForwardPass
from veracity.model.tree import Indices


@dataclass(frozen=True)
class Packed:
    tokens: Indices
    positions: Indices
    nodes: list[Indices]
    """For each row, where its tokens are in `tokens`."""

    @classmethod
    def of(cls, rows: Sequence[Indices]) -> "Packed":
        branches = tree.plain_branches(rows)
        return cls(*tree.lay_out(rows, branches), tree.nodes(branches))

    def inputs(self, device: torch.device) -> dict[str, Tensor]:
        visible = tree.ancestry(self.positions)[None]
        arrays = {"input_ids": self.tokens, "position_ids": self.positions, "attention_mask": visible}
        return {name: torch.as_tensor(array[None], device=device) for name, array in arrays.items()}


def longest_packable(forward: ForwardPass) -> int:
    """The longest row that a dense mask serves. It replaces the model's own rule, such as a sliding window."""
    architecture = forward.architecture
    if architecture.exact_attention != "sdpa" or not forward.shares_prefixes:
        return 0
    windows = (getattr(architecture.config, name, None) for name in ("sliding_window", "attention_chunk_size"))
    return min([*filter(None, windows), architecture.batchable_length])
