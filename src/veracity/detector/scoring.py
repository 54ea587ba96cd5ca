"""Scores, before any threshold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from torch import Tensor

from veracity.data.result import Passage
from veracity.detector import features
from veracity.detector.recipe import Recipe
from veracity.model.forward import Activations
from veracity.model.model import Model, Reading, Rows
from veracity.model.tokens import Located
from veracity.probes.probe import Probe
from veracity.probes.segments import Segments


@dataclass(frozen=True)
class Scored:
    score: float
    members: list[float]
    passages: tuple[Passage, ...]
    context: Tensor
    segments: Segments | None
    """What the probe saw, if it was asked for."""


def score(
    probe: Probe, recipe: Recipe, model: Model, data: Rows, *, last_only: bool = False, keep: bool = False
) -> Iterator[Reading[Scored]]:
    view = features.view_of(recipe, model, last_only=last_only, context=True)
    for reading in model.read(data, view, partial(scored, probe, recipe, keep=keep)):
        failed = reading.value is None and reading.reason is None
        yield replace(reading, reason=features.NOT_FINITE) if failed else reading  # type: ignore[misc]


def scored(
    probe: Probe, recipe: Recipe, located: Located, activations: Activations, *, keep: bool = False
) -> Scored | None:
    """None if anything is not finite."""
    assert activations.context is not None
    cuts = features.cut(located)
    segments = features.segment(recipe, cuts, activations)
    scores = probe(segments)
    if not (scores.members.sum() + scores.segments.sum() + activations.context.sum().cpu()).isfinite():
        return None
    passages = tuple(
        Passage(**cut.span._asdict(), text=located.message.quote(cut.span), score=value)
        for cut, value in zip(cuts, features.passage_scores(recipe, cuts, scores.segments), strict=True)
    )
    return Scored(
        float(scores.replies),
        scores.members[:, 0].tolist(),
        passages,
        activations.context.cpu(),
        segments if keep else None,
    )
