"""The forward pass: over a prefix tree where the model allows it, and over padded rows where not."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import torch
from torch import Tensor

from veracity.errors import VeracityError
from veracity.model import lanes, tree
from veracity.model.architectures import Architecture
from veracity.model.attention import TREE_ATTENTION, Walk, tree_inputs
from veracity.model.sites import Tap
from veracity.model.taps import Reader, is_out_of_memory, tapping
from veracity.model.tree import Branch, Row

SMALLEST_CHUNK = 64


@dataclass(frozen=True)
class Activations:
    reply: Tensor
    """(wanted tokens, taps, width), in the model's number format and on its device."""
    context: Tensor | None
    """(2 × width,), if asked for: the context's mean and its last token, at the middle tap."""
    follow_up: Tensor | None = None
    """Like `reply`, for the answer to a follow-up question."""

    def at(self, taps: list[int]) -> "Activations":
        """Only the taps with these numbers."""
        return Activations(self.reply[:, taps], None, None if self.follow_up is None else self.follow_up[:, taps])


Stream = Iterator[tuple[int, Activations]]


class ForwardPass:
    def __init__(self, architecture: Architecture) -> None:
        self.architecture = architecture
        # On a CPU, a chunk's tensors should stay in the cache. An accelerator wants few, large calls.
        self.chunk, self.tile = 8192, 1024
        on_cpu = architecture.input_device.type == "cpu"
        self._two_lanes = on_cpu and not any(parameter.is_meta for parameter in architecture.decoder.parameters())
        if on_cpu:
            self.chunk, self.tile = min(1024, max(512, (600 << 10) // architecture.width)), 96
        # Freeing one large block raises glibc's thresholds, so that it reuses a chunk's memory
        # instead of handing it back to the kernel and faulting it in again in every layer.
        torch.empty(31 << 20, dtype=torch.uint8)

    def run(
        self, rows: Sequence[Row], taps: Sequence[Tap], *, context: bool = False
    ) -> Generator[tuple[int, Activations | None]]:
        """Each row's number and activations, in any order. None for a row that does not fit in memory.

        The model is borrowed until this ends or is closed.
        """
        limit = self.architecture.batchable_length
        alone = [i for i, row in enumerate(rows) if len(row.tokens) > limit]
        together = {i: row for i, row in enumerate(rows) if len(row.tokens) <= limit}
        strategy = self._shared if self.shares_prefixes else self._padded
        for i, found in _within_memory(partial(strategy, taps, context), together, self.chunk):
            # No mask stops a NaN, so one row's overflow reaches its neighbours. Alone, each shows its own.
            if found and not found.reply.sum(dtype=torch.float32).isfinite():
                alone.append(i)
            else:
                yield i, found
        for i in alone:
            yield from _within_memory(partial(self._padded, taps, context), {i: rows[i]}, SMALLEST_CHUNK)

    @cached_property
    def shares_prefixes(self) -> bool:
        """The parity check: whether a small tree gives this model's own activations at every layer."""
        decoder = self.architecture.decoder
        words = np.random.default_rng(0).integers(min(1000, decoder.config.vocab_size), size=24)
        paths = words[:8], np.r_[words[:3], words[8:13]], np.r_[words[:5], words[13:15]], words[15:20]
        rows = [Row(path, np.arange(1, len(path)), 1) for path in paths]
        taps = [Tap(layer) for layer in range(len(self.architecture.blocks))]
        tolerance = 1e-3 if decoder.dtype == torch.float32 else 0.06

        def read(stream: Stream) -> list[Tensor]:
            return [found.reply.float() for _, found in sorted(stream, key=lambda item: item[0])]

        def differ(first: Tensor, second: Tensor) -> bool:
            errors = (first - second).norm(dim=-1) / second.norm(dim=-1)
            return bool(errors.mean(dim=0).max() > tolerance)

        plain = read(self._padded(taps, False, rows, self.chunk))
        if differ(plain[1][:2], plain[0][:2]):
            raise VeracityError(f"{type(decoder).__name__} looks ahead in its input: use a causal language model")
        if not self.architecture.may_share_prefixes:
            return False
        try:
            shared = read(self._shared(taps, False, rows, 12))
        except Exception:  # a model outside the attention interface can fail in any way
            return False
        return not any(map(differ, shared, plain))

    def _shared(self, taps: Sequence[Tap], context: bool, rows: Sequence[Row], size: int) -> Stream:
        whole = tree.branches(rows)
        halves = tree.halves(rows, whole) if self._two_lanes and lanes.available() else None
        with tapping(self.architecture, taps, TREE_ATTENTION) as reader:
            walks = [self._walk(reader, context, rows, part, size) for part in halves or [whole]]
            for finished in lanes.side_by_side(walks) if halves else walks[0]:
                yield from finished

    def _walk(
        self, reader: Reader, context: bool, rows: Sequence[Row], branches: list[Branch], size: int
    ) -> Iterator[list[tuple[int, Activations]]]:
        """The rows that end in each chunk. They come together, so that a lane goes on while they are reduced."""
        longest = max(branch.end for branch in branches)
        walk = Walk(longest, self.tile)
        tokens_of = [row.tokens for row in rows]
        path: Tensor | None = None  # (longest, taps, width): the activations along the current path
        layers = [tap.layer for tap in reader.taps]
        narrow = not context or layers[_middle(len(layers))] < max(layers)
        for chunk in tree.chunks(branches, size):
            tokens, positions = tree.lay_out(tokens_of, chunk)
            wanted = np.concatenate([branch.wanted for branch in chunk])
            wanted[-1] = True  # not every MLP takes an empty input
            with walk.over(chunk, positions):
                inputs = tree_inputs(tokens, positions, self.architecture.input_device)
                (hidden,) = reader(torch.from_numpy(np.flatnonzero(wanted)) if narrow else None, **inputs)
            path = hidden.new_empty(longest, *hidden.shape[1:]) if path is None else path
            finished = []
            for branch, part in zip(chunk, hidden.split([len(branch) for branch in chunk]), strict=True):
                path[branch.start : branch.end] = part
                if branch.end == len(rows[branch.row].tokens):
                    finished.append((branch.row, select(path, rows[branch.row], context)))
            yield finished

    def _padded(self, taps: Sequence[Tap], context: bool, rows: Sequence[Row], size: int) -> Stream:
        # A row that another row continues, such as an earlier turn, is read from that row.
        families: list[list[int]] = []
        for branch in tree.branches(rows):
            if families and branch.start == len(rows[families[-1][-1]].tokens):
                families[-1].append(branch.row)
            else:
                families.append([branch.row])
        families.sort(key=lambda family: -len(rows[family[-1]].tokens))

        done = 0
        while done < len(families):
            batch = families[done : done + max(1, size // len(rows[families[done][-1]].tokens))]
            done += len(batch)
            # Padding on the right needs no mask, since no token looks ahead.
            tokens = [torch.from_numpy(rows[family[-1]].tokens) for family in batch]
            padded = torch.nn.utils.rnn.pad_sequence(tokens, batch_first=True)
            with tapping(self.architecture, taps, self.architecture.exact_attention) as reader:
                outputs = reader(input_ids=padded.to(self.architecture.input_device))
            for family, hidden in zip(batch, outputs, strict=True):
                yield from ((i, select(hidden, rows[i], context)) for i in family)


def _within_memory(
    strategy: Callable[[Sequence[Row], int], Stream], pending: dict[int, Row], largest: int
) -> Iterator[tuple[int, Activations | None]]:
    """When memory runs out, go on with smaller chunks, and at last without the longest row."""
    pending, size = dict(pending), largest
    while pending:
        numbers = list(pending)
        try:
            for i, activations in strategy(list(pending.values()), size):
                del pending[numbers[i]]
                yield numbers[i], activations
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
            if size > SMALLEST_CHUNK:
                size //= 2
            else:
                longest = max(pending, key=lambda i: len(pending[i].tokens))
                del pending[longest]
                size = largest
                yield longest, None


def select(hidden: Tensor, row: Row, context: bool) -> Activations:
    """From (tokens, taps, width), the activations of the whole row."""
    reply = hidden.index_select(0, torch.as_tensor(row.positions, device=hidden.device))
    if not context:
        return Activations(reply, None)
    # The first token is left out: it is an attention sink, with activations that dwarf the rest.
    before = hidden[1 : row.context_end] if row.context_end > 1 else hidden[:1]
    before = before[:, _middle(hidden.shape[1])]
    # The mean tells the topic. The last token, from which the reply is predicted, tells the kind of task.
    return Activations(reply, torch.cat([before.mean(dim=0, dtype=torch.float32), before[-1].float()]))


def _middle(taps: int) -> int:
    return (taps - 1) // 2
