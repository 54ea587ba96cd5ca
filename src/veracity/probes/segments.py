"""What a probe keeps of replies: one vector for each passage, in place of one for every token."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from veracity.probes.settings import Pooling


@dataclass(frozen=True)
class Segments:
    """The segments of one reply or of many, in order, in fp32 and on the CPU."""

    vectors: Tensor
    """(segments, features)"""
    sizes: Tensor
    """(segments,): the tokens in each."""
    counts: Tensor
    """(replies,): the segments in each."""

    @classmethod
    def of(cls, tokens: Tensor, ranges: Sequence[tuple[int, int]], pooling: Pooling) -> "Segments":
        """One reply, from its (tokens, features) and the ranges of tokens that are its passages."""
        if pooling == "tokens":
            return cls(tokens.float().cpu(), torch.ones(len(tokens)), torch.tensor([len(tokens)]))
        if pooling == "last":
            vectors = tokens[[end - 1 for _, end in ranges]].float()
        else:
            vectors = torch.stack([tokens[start:end].mean(dim=0, dtype=torch.float32) for start, end in ranges])
        sizes = torch.tensor([end - start for start, end in ranges], dtype=torch.float32)
        return cls(vectors.cpu(), sizes, torch.tensor([len(ranges)]))

    @classmethod
    @torch.inference_mode(False)  # some fits need gradients
    def join(cls, parts: Sequence["Segments"]) -> "Segments":
        return cls(*(torch.cat([getattr(part, name) for part in parts]) for name in ("vectors", "sizes", "counts")))

    def replies(self, chosen: Tensor) -> "Segments":
        """The replies for which `chosen`, (replies,), is true."""
        kept = chosen[self.owners]
        return Segments(self.vectors[kept], self.sizes[kept], self.counts[chosen])

    @cached_property
    def owners(self) -> Tensor:
        """(segments,): the reply that each belongs to."""
        return torch.repeat_interleave(self.counts)

    @property
    def finite(self) -> bool:
        return bool(self.vectors.sum().isfinite())

    def total(self, values: Tensor) -> Tensor:
        """(..., replies): the sum of (..., segments) within each reply."""
        return values.new_zeros(*values.shape[:-1], len(self.counts)).index_add(-1, self.owners, values)

    def shares(self, weights: Tensor) -> Tensor:
        """(..., segments) weights, scaled to sum to one within each reply."""
        return weights / self.total(weights)[..., self.owners]

    def below_top(self, values: Tensor) -> Tensor:
        """(..., segments) values, less the largest of their reply."""
        lengths = self.counts.expand(*values.shape[:-1], -1)
        top = torch.segment_reduce(values.detach(), "max", lengths=lengths, axis=values.ndim - 1)
        return values - top[..., self.owners]

    def pool(self, shares: Tensor) -> Tensor:
        """(replies, features): each reply's vectors, mixed by their shares."""
        offsets = self.counts.cumsum(0) - self.counts
        everything = torch.arange(len(self.vectors))
        return torch.nn.functional.embedding_bag(
            everything, self.vectors, offsets, mode="sum", per_sample_weights=shares
        )
