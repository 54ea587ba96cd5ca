"""Attention over a prefix tree, plugged into transformers' attention and mask interfaces."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface

from veracity.model.architectures import special_attention
from veracity.model.tree import Branch, Indices, ancestry, tiles

TREE_ATTENTION = "veracity_tree"

Attend = Callable[[nn.Module, Tensor, Tensor, Tensor, "Reach", dict[str, Any]], Tensor]
_attend: ContextVar[Attend] = ContextVar("attend")


@contextmanager
def attending(attend: Attend) -> Iterator[None]:
    """Send this thread's attention calls to `attend`, which takes and gives what `Walk.attend` does."""
    token = _attend.set(attend)
    try:
        yield
    finally:
        _attend.reset(token)


@dataclass(frozen=True)
class Reach:
    """Stands in for a mask: the model's own rule for which positions see which, such as a sliding window."""

    allows: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]

    def mask(self, queries: Indices, keys: Indices, visible: NDArray[np.bool_], like: Tensor) -> Tensor:
        """To add to the attention logits: hides all but the `visible` pairs of positions that the rule allows."""
        asking, asked, seen = (torch.as_tensor(array, device=like.device) for array in (queries, keys, visible))
        zero = asked.new_zeros(1, 1)
        allowed = self.allows(zero, zero, asking, asked) & seen
        return torch.where(allowed, like.new_zeros(()), torch.finfo(like.dtype).min)


def tree_inputs(tokens: Indices, positions: Indices, device: torch.device) -> dict[str, Tensor]:
    """What a model is called with, for branches laid end to end."""
    # Without a mask, transformers would take each branch for a row of its own.
    arrays = {"input_ids": tokens, "position_ids": positions, "attention_mask": np.ones(len(tokens), dtype=bool)}
    return {name: torch.as_tensor(array[None], device=device) for name, array in arrays.items()}


class Tile:
    """Tokens that attend in one call. Their keys are put right after the `depth` keys of the path."""

    def __init__(self, start: int, end: int, positions: Indices) -> None:
        self.tokens = slice(start, end)
        self.positions = positions[start:end]
        self.depth = int(self.positions[0])
        self.length = self.depth + end - start
        self.visible = ancestry(self.positions)
        survivors = np.flatnonzero(self.visible[-1, self.depth :])
        self.survivors = None if len(survivors) == end - start else torch.from_numpy(survivors)
        """The tokens that are on the path after this tile; None if all are."""
        self._masks: dict[tuple[Reach, torch.device], Tensor] = {}

    def mask(self, reach: Reach, like: Tensor) -> Tensor:
        """(1, 1, tile, path + tile), to add to the attention logits."""
        if (reach, like.device) not in self._masks:
            keys = np.concatenate([np.arange(self.depth), self.positions])
            mask = reach.mask(self.positions[:, None], keys[None], self.visible, like)
            self._masks[reach, like.device] = mask[None, None]
        return self._masks[reach, like.device]

    def extend(self, path: Tensor, new: Tensor) -> Tensor:
        path[:, :, self.depth : self.length] = new[:, :, self.tokens]
        return path[:, :, : self.length]

    def prune(self, path: Tensor) -> None:
        if self.survivors is not None:
            end = int(self.positions[-1]) + 1
            path[:, :, end - len(self.survivors) : end] = path[:, :, self.depth + self.survivors]


class Walk:
    """The keys and values of the current path from the root, for each layer, kept from chunk to chunk."""

    def __init__(self, longest: int, tile: int) -> None:
        self._capacity, self._tile = longest + tile, tile
        self._paths: list[tuple[Tensor, Tensor]] = []
        self._tiles: Sequence[Tile] = ()
        self._calls = 0

    @contextmanager
    def over(self, chunk: Sequence[Branch], positions: Indices) -> Iterator[None]:
        """Serve the attention calls of one chunk's forward pass."""
        self._tiles, self._calls = [Tile(start, end, positions) for start, end in tiles(chunk, self._tile)], 0
        with attending(self.attend):
            yield

    @torch.inference_mode()
    def attend(
        self,
        module: nn.Module,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        reach: Reach,
        settings: dict[str, Any],
    ) -> Tensor:
        """Inputs are (1, heads, tokens, head width); the output is (1, tokens, heads, head width)."""
        if self._calls == len(self._paths):
            self._paths.append((self._allocate(key), self._allocate(value)))
        keys, values = self._paths[self._calls]
        self._calls += 1

        kernel = special_attention(module, settings) or _fused_attention
        outputs = []
        for tile in self._tiles:
            seen = tile.extend(keys, key), tile.extend(values, value)
            outputs.append(kernel(module, query[:, :, tile.tokens], *seen, tile.mask(reach, query), **settings)[0])
            tile.prune(keys)
            tile.prune(values)
        return torch.cat(outputs, dim=1)

    def _allocate(self, like: Tensor) -> Tensor:
        return like.new_empty(1, like.shape[1], self._capacity, like.shape[3])


def _fused_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor,
    scaling: float | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    groups = query.shape[1] // key.shape[1]
    if query.device.type != "cpu":  # there, kernels that take a mask do not take grouped heads
        key, value = key.repeat_interleave(groups, dim=1), value.repeat_interleave(groups, dim=1)
    grouped = query.shape[1] != key.shape[1]
    output = scaled_dot_product_attention(query, key, value, mask, scale=scaling, enable_gqa=grouped)
    return output.transpose(1, 2), None


def _tree_attention(
    module: nn.Module, query: Tensor, key: Tensor, value: Tensor, attention_mask: Reach, **settings: Any
) -> tuple[Tensor, None]:
    return _attend.get()(module, query, key, value, attention_mask, settings), None


def _reach(mask_function: Callable[..., Tensor], use_vmap: bool = False, **_: Any) -> Reach:
    if use_vmap:
        raise NotImplementedError("this model's mask depends on more than positions")
    return Reach(mask_function)


AttentionInterface.register(TREE_ATTENTION, _tree_attention)
AttentionMaskInterface.register(TREE_ATTENTION, _reach)
