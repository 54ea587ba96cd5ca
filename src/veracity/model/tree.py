"""Plans a pass in which each distinct prefix is computed once.

Sorted rows walk their prefix tree depth first, so a row adds one *branch*: its tokens after those
that it shares with the row before. Branches are laid end to end, with no padding, and cut into
chunks. Whatever a token may attend to is then either earlier in its chunk, or on the one path from
the root that the last chunk left behind.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Row:
    tokens: Indices
    positions: Indices
    """The places in `tokens` whose activations are wanted, rising."""
    context_end: int
    """The tokens before this place are the context."""


@dataclass(frozen=True)
class Branch:
    """Tokens `start:end` of row number `row`. Empty for a row that repeats the one before."""

    row: int
    start: int
    end: int
    wanted: NDArray[np.bool_]
    """Which of these tokens any row asks for."""

    def __len__(self) -> int:
        return self.end - self.start

    def split(self, length: int) -> tuple["Branch", "Branch"]:
        middle = self.start + length
        head = Branch(self.row, self.start, middle, self.wanted[:length])
        return head, Branch(self.row, middle, self.end, self.wanted[length:])


def branches(rows: Sequence[Row]) -> list[Branch]:
    """One branch for each row, in depth-first order."""
    order = sorted(range(len(rows)), key=lambda i: rows[i].tokens.tobytes())
    wanted = np.zeros(max(len(row.tokens) for row in rows), dtype=bool)
    found = []
    # Backwards, because a later row may ask for tokens that an earlier row's branch computes.
    for rank in reversed(range(len(order))):
        row = rows[order[rank]]
        start = shared_length(rows[order[rank - 1]].tokens, row.tokens) if rank else 0
        wanted[row.positions] = True
        found.append(Branch(order[rank], start, len(row.tokens), wanted[start : len(row.tokens)].copy()))
        wanted[start:] = False
    return found[::-1]


def plain_branches(rows: Sequence[Indices]) -> list[Branch]:
    """For rows of tokens whose activations are not read."""
    return branches([Row(row, row[:0], 0) for row in rows])


def halves(rows: Sequence[Row], tree: Sequence[Branch]) -> list[list[Branch]] | None:
    """The tree as two, for two lanes. None if it is small, or if no cut is even and repeats little."""
    starts, ends = np.array([(branch.start, branch.end) for branch in tree]).T
    done = np.cumsum(_cost(ends) - _cost(starts))
    longer = np.maximum(done[:-1], done[-1] - done[:-1] + _cost(starts[1:]))
    if done[-1] < 512 or not len(longer) or longer.min() > 0.54 * done[-1]:
        return None
    cut = int(longer.argmin()) + 1
    parts = [[branch.row for branch in part] for part in (tree[:cut], tree[cut:])]
    return [[replace(b, row=part[b.row]) for b in branches([rows[i] for i in part])] for part in parts]


def _cost(length: Indices) -> NDArray[np.float64]:
    """Of a row, in tokens: at a position of about 2,000, attention costs as much as all the rest."""
    return length + length**2 / 4000


def shared_length(first: Indices, second: Indices) -> int:
    length = min(len(first), len(second))
    differences = np.flatnonzero(first[:length] != second[:length])
    return int(differences[0]) if len(differences) else length


def chunks(tree: Sequence[Branch], limit: int) -> Iterator[list[Branch]]:
    """Cut the tree into equal chunks of at most `limit` tokens."""
    size = _even(sum(map(len, tree)), limit)
    chunk: list[Branch] = []
    room = size
    for branch in tree:
        while len(branch) > room:
            head, branch = branch.split(room)
            yield [*chunk, head] if room else chunk
            chunk, room = [], size
        chunk.append(branch)
        room -= len(branch)
    yield chunk


def lay_out(rows: Sequence[Indices], chunk: Sequence[Branch]) -> tuple[Indices, Indices]:
    """The tokens of some branches of `rows`, end to end, and the position of each in its own row."""
    tokens = np.concatenate([rows[branch.row][branch.start : branch.end] for branch in chunk])
    return tokens, np.concatenate([np.arange(branch.start, branch.end) for branch in chunk])


def nodes(tree: Sequence[Branch]) -> list[Indices]:
    """For each row, where its tokens are when the whole tree is laid out."""
    found, path, done = {}, np.arange(0), 0
    for branch in tree:
        found[branch.row] = path = np.concatenate([path[: branch.start], np.arange(done, done + len(branch))])
        done += len(branch)
    return [found[row] for row in range(len(tree))]


def tiles(chunk: Sequence[Branch], limit: int) -> Iterator[tuple[int, int]]:
    """Cut a chunk into the ranges that attend in one call: short branches together, long ones in parts."""
    start = end = 0
    for branch in chunk:
        if end - start + len(branch) > limit and end > start:
            yield start, end
            start = end
        end += len(branch)
        if len(branch) > limit:
            size = _even(len(branch), limit)
            yield from ((first, min(first + size, end)) for first in range(start, end, size))
            start = end
    if end > start:
        yield start, end


def ancestry(positions: Indices) -> NDArray[np.bool_]:
    """(tile, path + tile): what each token of a tile sees of the path that leads to the tile, and of the tile.

    A key stays in sight until the walk comes back to its position or a lower one.
    """
    path = np.arange(positions[0]) < np.minimum.accumulate(positions)[:, None]
    replaced = np.logical_or.accumulate(np.tril(positions[:, None] <= positions, -1))
    return np.concatenate([path, np.tril(~replaced)], axis=1)


def _even(total: int, limit: int) -> int:
    return ceil(total / ceil(total / limit))
