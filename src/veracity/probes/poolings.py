"""Poolings: how much each segment of a reply counts.

Each takes the segments and their (..., segments) scores, and gives shares that sum to one in each reply.
All are continuous in the scores, so that rounding never swings a reply from one passage to another.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the command line reads the names here, and must not wait for torch
    from torch import Tensor

    from veracity.probes.segments import Segments

SHARPNESS = 3.0


def by_size(segments: Segments, scores: Tensor) -> Tensor:
    """Every token counts the same."""
    return segments.shares(segments.sizes)


def last(segments: Segments, scores: Tensor) -> Tensor:
    return segments.sizes.new_zeros(len(segments.sizes)).index_fill(0, segments.counts.cumsum(0) - 1, 1)


def softmax(segments: Segments, scores: Tensor) -> Tensor:
    return segments.shares(segments.sizes * segments.below_top(scores).exp())


def highest(segments: Segments, scores: Tensor) -> Tensor:
    """The most suspicious passage takes nearly all."""
    return softmax(segments, SHARPNESS * scores)


def lowest(segments: Segments, scores: Tensor) -> Tensor:
    """The least suspicious passage takes nearly all, so only a pattern that persists scores high."""
    return softmax(segments, -SHARPNESS * scores)


POOLINGS: dict[str, Callable[[Segments, Tensor], Tensor]] = {
    "mean": by_size,
    "last": last,
    "passage": highest,
    "persistent": lowest,
    "attention": softmax,
    "follow-up": by_size,
    "tokens": by_size,
}
