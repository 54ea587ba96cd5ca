"""Generation in which a shared prefix is computed once, and a prompt's keys are kept once for its samples.

Each row that joins starts a *family*, with one line of slots for keys: first the prompt's, then those of the tokens
that the rows descended from it write, in the order of writing. A mask shows each row its own. The model's modules
see the new tokens end to end, with no padding.
"""

from collections.abc import Sequence
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from veracity.model import tree
from veracity.model.architectures import special_attention
from veracity.model.attention import Attend, Reach, Walk, attending, tree_inputs
from veracity.model.tree import Branch, Indices

SPARE_SLOTS = 128
"""Lines grow by at least this much, so that keys are seldom moved."""


class SharedBatch:
    """Needs the model borrowed with `TREE_ATTENTION`. Logits are (rows, vocabulary), of each row's next token."""

    def __init__(self, module: Any, device: torch.device, chunk: int, tile: int) -> None:
        self._module, self._device, self._chunk, self._tile = module, device, chunk, tile
        self._lines: list[Tensor] = []  # keys and values by turns, layer by layer: (families, heads, slots, width)
        self._positions = np.zeros((0, 0), dtype=np.int64)  # (families, slots)
        self._filled = np.zeros(0, dtype=np.int64)  # (families,)
        self._family = np.zeros(0, dtype=np.int64)  # (rows,)
        self._visible = np.zeros((0, 0), dtype=bool)  # (rows, slots)

    def join(self, rows: Sequence[Indices]) -> Tensor:
        """Add `rows` after those that are there. Gives the logits of the new rows."""
        first, lengths = len(self._filled), np.array([len(row) for row in rows])
        self._filled = np.r_[self._filled, lengths]
        self._make_room()
        slots = np.arange(self._positions.shape[1])
        self._positions[first:] = slots
        self._family = np.r_[self._family, first : len(self._filled)]
        self._visible = np.r_[self._visible, slots < lengths[:, None]]

        branches = tree.plain_branches(rows)
        walk, previous, logits = Walk(lengths.max(), self._tile), branches[0].row, []
        for chunk in tree.chunks(branches, self._chunk):
            tokens, positions = tree.lay_out(rows, chunk)
            ends = np.cumsum(list(map(len, chunk)))[[branch.end == lengths[branch.row] for branch in chunk]]
            with walk.over(chunk, positions):
                attend = partial(self._prefill, walk, count(), chunk, first, previous)
                logits.append(self._logits(attend, tokens, positions, torch.from_numpy(ends - 1)))
            previous = chunk[-1].row
        return torch.cat(logits)[np.argsort([branch.row for branch in branches])]

    def extend(self, rows: Sequence[int], tokens: Sequence[int]) -> Tensor:
        """Go on with `rows`, which may repeat some and leave others out, each one token longer. Gives logits."""
        self._family, self._visible = self._family[list(rows)], self._visible[list(rows)]
        self._drop_finished_families()
        family = self._family
        rank = np.tril(family[:, None] == family, -1).sum(axis=1)
        slots, positions = self._filled[family] + rank, self._visible.sum(axis=1)
        self._filled += np.bincount(family)
        self._make_room()
        self._positions[family, slots] = positions
        self._visible[np.arange(len(rows)), slots] = True
        used = slice(self._filled.max())
        step = _Step(self._lines, family, rank, slots, self._positions[:, used], self._visible[:, used])
        return self._logits(step.attend, np.array(tokens), positions, 0)

    def _logits(self, attend: Attend, tokens: Indices, positions: Indices, wanted: Tensor | int) -> Tensor:
        inputs = tree_inputs(tokens, positions, self._device)
        with attending(attend):
            return self._module(**inputs, logits_to_keep=wanted, use_cache=False, return_dict=True).logits[0]

    def _prefill(
        self,
        walk: Walk,
        numbers: "count[int]",
        chunk: Sequence[Branch],
        first: int,
        previous: int,
        module: nn.Module,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        reach: Reach,
        settings: dict[str, Any],
    ) -> Tensor:
        """Attend as reading does, and give each family its branch's keys after those it shares with the one before."""
        for new in key[0], value[0]:
            if (number := next(numbers)) == len(self._lines):
                self._lines.append(self._allocate(new))
            lines, source = self._lines[number][first:], previous
            for branch, part in zip(chunk, new.split(list(map(len, chunk)), dim=1), strict=True):
                if branch.row != source:
                    lines[branch.row, :, : branch.start] = lines[source, :, : branch.start]
                lines[branch.row, :, branch.start : branch.end] = part
                source = branch.row
        return walk.attend(module, query, key, value, reach, settings)

    def _drop_finished_families(self) -> None:
        """The last families move into the gaps, so that the others' keys stay where they are."""
        alive = np.unique(self._family)
        if len(alive) == len(self._filled):
            return
        order = np.arange(len(alive))
        gaps = np.setdiff1d(order, alive)
        order[gaps] = alive[alive >= len(alive)]
        for lines in self._lines:
            for gap in gaps:
                lines[gap] = lines[order[gap]]
        self._lines = [lines[: len(alive)] for lines in self._lines]
        self._positions, self._filled = self._positions[order], self._filled[order]
        self._family = (self._family[:, None] == order).argmax(axis=1)

    def _make_room(self) -> None:
        """Give every family a line, and every line the slots that the fullest needs."""
        families, slots = self._positions.shape
        needed = int(self._filled.max())
        if families == len(self._filled) and needed <= slots:
            return
        kept, slots = min(slots, needed), needed + max(SPARE_SLOTS, needed // 8)
        self._positions = np.pad(self._positions[:, :kept], [(0, len(self._filled) - families), (0, slots - kept)])
        self._visible = np.pad(self._visible[:, :kept], [(0, 0), (0, slots - kept)])
        for number, old in enumerate(self._lines):
            self._lines[number] = self._allocate(old[0])
            self._lines[number][:families, :, :kept] = old[:, :, :kept]

    def _allocate(self, like: Tensor) -> Tensor:
        families, slots = self._positions.shape
        return like.new_zeros(families, len(like), slots, like.shape[2])  # no mask would hide a stray NaN


class _Step:
    """The attention calls of one new token for each row. Queries are laid out as (families, rank in the family)."""

    def __init__(
        self,
        lines: Sequence[Tensor],
        family: Indices,
        rank: Indices,
        slots: Indices,
        positions: Indices,
        visible: NDArray[np.bool_],
    ) -> None:
        # Where a family has fewer rows than the largest, row 0 fills in, and its output is not used.
        grid = np.zeros((len(positions), rank.max() + 1), dtype=np.int64)
        grid[family, rank] = np.arange(len(family))
        self._lines, self._used = iter(lines), positions.shape[1]
        self._indices = [torch.from_numpy(index) for index in (family, rank, slots, grid)]
        self._positions = positions[family, slots][grid, None], positions[:, None]
        self._visible = visible[grid]
        self._masks: dict[tuple[Reach, torch.device, int], Tensor] = {}

    def attend(
        self, module: nn.Module, query: Tensor, key: Tensor, value: Tensor, reach: Reach, settings: dict[str, Any]
    ) -> Tensor:
        family, rank, slots, grid = self._indices = [index.to(query.device) for index in self._indices]
        keys, values = next(self._lines)[:, :, : self._used], next(self._lines)[:, :, : self._used]
        keys[family, :, slots], values[family, :, slots] = key[0].transpose(0, 1), value[0].transpose(0, 1)
        queries = query[0].transpose(0, 1)[grid].transpose(1, 2)  # (families, heads, ranks, width)
        if kernel := special_attention(module, settings):
            output = kernel(module, queries, keys, values, self._mask(reach, query, 1), **settings)[0]
            return output[family, rank][None]
        # Heads that share their keys attend as further queries of one head, so each key is read once.
        grouped = queries.reshape(*keys.shape[:2], -1, queries.shape[3])
        mask = self._mask(reach, query, query.shape[1] // key.shape[1])
        output = scaled_dot_product_attention(grouped, keys, values, mask, scale=settings.get("scaling"))
        return output.reshape(*queries.shape[:3], -1)[family, :, rank][None]

    def _mask(self, reach: Reach, like: Tensor, groups: int) -> Tensor:
        """(families, 1, groups × ranks, slots), to add to the attention logits."""
        if (reach, like.device, groups) not in self._masks:
            mask = reach.mask(*self._positions, self._visible, like)
            self._masks[reach, like.device, groups] = mask.repeat(1, groups, 1)[:, None]
        return self._masks[reach, like.device, groups]
