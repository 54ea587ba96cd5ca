"""A probe: an ensemble that scores replies and their passages, fitted on labels for whole replies."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from veracity.probes import poolings
from veracity.probes.head import Head, fit_head, log_loss, minimise, standard
from veracity.probes.segments import Segments
from veracity.probes.settings import Pooling, ProbeSettings
from veracity.probes.threads import threads_for
from veracity.progress import advance

REFITS = 2
QUERY_PENALTY = 250
_BLIND = ("mean", "last", "follow-up")
"""Poolings that ignore the scores, so a head is fitted on pooled replies. Under the others it starts on segments."""


@dataclass(frozen=True)
class Scores:
    members: Tensor
    """(members, replies)"""
    segments: Tensor
    """(segments,), on the scale of the replies."""

    @property
    def replies(self) -> Tensor:
        return self.members.mean(dim=0)


@dataclass(frozen=True)
class Probe:
    pooling: Pooling
    head: Head
    query: Tensor | None = None
    """(members, features): what attention pooling looks for."""
    locator: Head | None = None
    """Scores the passages under mean and attention pooling, since a fit on whole replies ranks them poorly."""

    @classmethod
    @torch.inference_mode(False)
    def fit(
        cls,
        segments: Segments,
        deceptive: ArrayLike,
        groups: ArrayLike,
        settings: ProbeSettings,
        seed: int,
        *,
        locate: bool = True,
    ) -> "Probe":
        """Members differ by random weights on the groups: a Bayesian bootstrap, which never loses a class."""
        labels = torch.tensor(np.asarray(deceptive, dtype=bool))
        names, membership = np.unique(groups, return_inverse=True)
        weights = _member_weights(settings.members, len(names), seed)[:, membership]
        members, locator = [], None
        with threads_for(segments.vectors.numel()):
            for number, weight in enumerate(weights):
                members.append(_fit_member(segments, labels, weight, settings, seed + number))
                advance()
            if locate and settings.pooling in ("mean", "attention") and segments.counts.max() > 1:
                by_passage = settings.model_copy(update={"pooling": "passage"})
                locator, _ = _fit_member(segments, labels, torch.ones(len(labels)), by_passage, seed)
        queries = [query for _, query in members if query is not None]
        head = Head.stack([head for head, _ in members])
        return cls(settings.pooling, head, torch.stack(queries) if queries else None, locator)

    def __call__(self, segments: Segments) -> Scores:
        scores = self.head(segments.vectors)
        if len(segments.vectors) == len(segments.counts):  # replies of one segment have nothing to pool
            return Scores(scores, scores.mean(dim=0))
        guides = scores if self.query is None else self.query @ segments.vectors.T
        shares = poolings.POOLINGS[self.pooling](segments, guides).expand_as(guides)
        if len(self.head.layers) > 1 and self.pooling in (*_BLIND, "attention"):
            members = self.head(torch.stack([segments.pool(its) for its in shares]))
        else:  # a linear head commutes with pooling, and scores are cheaper to pool than vectors
            members = segments.total(shares * scores)
        if self.locator is None:
            return Scores(members, scores.mean(dim=0))
        # The locator ranks a reply's passages, and their pooled score is set to the reply's score.
        (located,) = self.locator(segments.vectors)
        shift = members.mean(dim=0) - segments.total(shares.mean(dim=0) * located)
        return Scores(members, located + shift[segments.owners])

    @property
    def tensors(self) -> dict[str, Tensor]:
        tensors = {} if self.query is None else {"query": self.query}
        for name, head in (("head", self.head), ("locator", self.locator)):
            for depth, (weight, bias) in enumerate(head.layers if head else ()):
                tensors |= {f"{name}.weight{depth}": weight, f"{name}.bias{depth}": bias}
        return tensors

    @classmethod
    def restore(cls, pooling: Pooling, tensors: Mapping[str, Tensor]) -> "Probe":
        def head(name: str) -> Head:
            depths = range(sum(key.startswith(f"{name}.weight") for key in tensors))
            return Head([(tensors[f"{name}.weight{i}"], tensors[f"{name}.bias{i}"]) for i in depths])

        return cls(
            pooling, head("head"), tensors.get("query"), head("locator") if "locator.weight0" in tensors else None
        )


def _member_weights(members: int, groups: int, seed: int) -> Tensor:
    """(members, groups). Each group gets the same weights in another order, so the seed hardly moves the mean."""
    quantiles = -np.log((np.arange(members) + 0.5) / members)
    weights = np.tile(quantiles / quantiles.mean(), (groups, 1))
    return torch.tensor(np.random.default_rng(seed).permuted(weights, axis=1).T, dtype=torch.float32)


def _fit_member(
    segments: Segments, labels: Tensor, weights: Tensor, settings: ProbeSettings, seed: int
) -> tuple[Head, Tensor | None]:
    def on_replies(guide: Tensor) -> Head:
        shares = poolings.POOLINGS[settings.pooling](segments, guide)
        return fit_head(segments.pool(shares), labels, weights, settings, seed)

    def on_segments(counts: Tensor) -> Head:
        """Each segment is a row, with its reply's label. `counts`, (segments,), says how much it counts."""
        owners = segments.owners[counts > 0]
        return fit_head(
            segments.vectors[counts > 0], labels[owners], weights[owners] * counts[counts > 0], settings, seed
        )

    if settings.pooling == "attention" and segments.counts.max() == 1:  # there is nothing to choose between
        return on_replies(segments.sizes), torch.zeros(segments.vectors.shape[1])
    if settings.pooling in _BLIND:
        return on_replies(segments.sizes), None
    # A convex fit comes first, so that nothing depends on a random start.
    head = on_segments(torch.ones_like(segments.sizes))
    if settings.pooling == "attention":
        query = _fit_query(segments, labels, weights, head(segments.vectors)[0])
        return on_replies(segments.vectors @ query), query
    if settings.pooling in ("passage", "persistent"):
        # Under `passage`, all of an honest reply is honest, and a lie is its worst passage. `persistent` is the mirror.
        sign = 1 if settings.pooling == "passage" else -1
        picks = labels[segments.owners] == (sign > 0)
        for _ in range(REFITS):
            picked = segments.below_top(sign * head(segments.vectors)[0]) == 0
            head = on_segments(segments.shares((picked | ~picks).float()))
    return head, None


def _fit_query(segments: Segments, labels: Tensor, weights: Tensor, scores: Tensor) -> Tensor:
    """(features,): the direction whose softmax over the segments best pools their `scores`."""
    centre, scale = standard(segments.vectors)
    vectors = (segments.vectors - centre) / scale
    query = torch.zeros(vectors.shape[1])

    def loss() -> Tensor:
        pooled = segments.total(poolings.softmax(segments, vectors @ query) * scores)
        return log_loss(pooled, labels, weights) + QUERY_PENALTY * query.square().sum()

    minimise(loss, [query], steps=20)
    return query / scale
