"""A batch's prefix tree as one row with a dense mask, for passes that need gradients or the output head."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from veracity.model import tree
from veracity.model.forward import ForwardPass
from veracity.model.tree import Indices, Row


@dataclass(frozen=True)
class Packed:
    tokens: Indices
    positions: Indices
    nodes: list[Indices]
    """For each row, where its tokens are in `tokens`."""

    @classmethod
    def of(cls, rows: Sequence[Indices]) -> "Packed":
        branches = tree.branches([Row(row, np.arange(0), 0) for row in rows])
        nodes, path, done = {}, np.arange(0), 0
        for branch in branches:
            nodes[branch.row] = path = np.concatenate([path[: branch.start], np.arange(done, done + len(branch))])
            done += len(branch)
        return cls(
            np.concatenate([rows[branch.row][branch.start : branch.end] for branch in branches]),
            np.concatenate([np.arange(branch.start, branch.end) for branch in branches]),
            [nodes[i] for i in range(len(rows))],
        )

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
