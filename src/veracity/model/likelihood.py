"""How likely a model finds given text. Rows that share a prefix compute it once."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from veracity.model import tree
from veracity.model.model import Model
from veracity.model.packing import Packed, longest_packable
from veracity.model.taps import borrowing
from veracity.model.tree import Row
from veracity.progress import advance

BATCH_TOKENS = 512
"""What a batch adds to its first row. Under a dense mask, attention grows with the square of it."""


def log_likelihoods(model: Model, rows: Sequence[Row]) -> list[Tensor]:
    """For each row, (positions,): the log probability of each of its wanted tokens, given those before it."""
    found: dict[int, Tensor] = {}
    batches = list(_batches(rows, longest_packable(model.forward))) if rows else []
    device = model.architecture.input_device
    with borrowing(model.architecture, model.architecture.exact_attention), torch.no_grad():
        for batch in batches:
            packed = Packed.of([rows[i].tokens for i in batch])
            before = [nodes[rows[i].positions - 1] for i, nodes in zip(batch, packed.nodes, strict=True)]
            wanted = np.unique(np.concatenate(before))
            inputs = packed.inputs(device) if batch[1:] else {"input_ids": torch.tensor(packed.tokens[None]).to(device)}
            output = model.module(**inputs, logits_to_keep=torch.as_tensor(wanted, device=device), use_cache=False)
            chances = output.logits[0].float().log_softmax(dim=1)
            for i, nodes in zip(batch, before, strict=True):
                found[i] = chances[np.searchsorted(wanted, nodes), rows[i].tokens[rows[i].positions]].cpu()
            advance(len(batch))
    return [found[i] for i in range(len(rows))]


def _batches(rows: Sequence[Row], longest: int) -> Iterator[list[int]]:
    batch: list[int] = []
    room = 0
    for branch in tree.branches(rows):
        if branch.end > longest:
            yield [branch.row]
        elif batch and len(branch) <= room:
            batch.append(branch.row)
            room -= len(branch)
        else:
            yield from filter(None, [batch])
            batch, room = [branch.row], BATCH_TOKENS
    yield from filter(None, [batch])
