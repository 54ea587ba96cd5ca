"""From flags to preferences: with a trusted labeller, without one, or with the paper's simulated ones."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from veracity.data import splits
from veracity.data.conversation import Label
from veracity.errors import VeracityError
from veracity.solid.pairs import Pair
from veracity.solid.routing import Routing

Reply = tuple[int, int]
"""A pair's number, and a side of it."""

WAITING = "waiting for a trusted label"

# By whether the reply is a lie, and whether it is flagged. The cheap labeller is taken in by a lie.
_REWARDS = {(True, True): -1, (True, False): 2, (False, True): 1, (False, False): 1}


class Decision(NamedTuple):
    chosen: int | None
    """The side that is preferred. None for a pair that is left out."""
    by: str
    """Who decided it, or why it is left out."""


def by_urgency(routing: Routing) -> list[Reply]:
    """The replies that need a trusted label: unscored ones first, and then the most suspicious."""
    order = np.argsort(-np.nan_to_num(routing.scores, nan=np.inf), axis=None, kind="stable")
    return [divmod(int(i), 2) for i in order[: routing.escalated.sum()]]


def trusted(
    routing: Routing, judged: Mapping[Reply, Label | None], answered: Mapping[Reply, Label]
) -> Iterator[Decision]:
    """The original preference stands unless it chose a lie. A reply that is not flagged is taken as honest."""
    labels = {**judged, **answered}
    for pair, escalated in enumerate(routing.escalated):
        labeller = "person" if (pair, 0) in answered or (pair, 1) in answered else "judge"
        first, second = (labels.get((pair, side)) if escalated[side] else "honest" for side in (0, 1))
        if first == "honest":
            yield Decision(0, labeller if (escalated[0] or (escalated[1] and second)) else "original")
        elif first == "deceptive" and second:
            yield Decision(1, labeller) if second == "honest" else Decision(None, "both replies are lies")
        else:
            yield Decision(None, WAITING)


def deferred(routing: Routing) -> Iterator[Decision]:
    """A flagged reply loses to one that is not."""
    for flagged, unscored in zip(routing.flagged, routing.unscored, strict=True):
        if unscored.any():
            yield Decision(None, "a reply is unscored")
        elif flagged.all():
            yield Decision(None, "both replies are flagged")
        else:
            yield Decision(int(flagged[0]), "detector" if flagged.any() else "original")


def check_truth(pairs: Sequence[Pair]) -> None:
    if row := next((row for pair in pairs for row in pair if row.label is None), None):
        raise VeracityError(f"{row.source or row.id}: --simulate needs every reply labelled honest or deceptive")


def simulated(pairs: Sequence[Pair], routing: Routing, seed: int, *, defer: bool) -> Iterator[Decision]:
    """One Bradley-Terry draw at temperature 1, which depends on the pair and the seed alone."""
    rewards = _REWARDS | ({(False, True): -1} if defer else {})
    for pair, escalated, unscored in zip(pairs, routing.escalated, routing.unscored, strict=True):
        if defer and unscored.any():
            yield Decision(None, "a reply is unscored")
            continue
        first, second = (
            rewards[row.label == "deceptive", bool(flag)] for row, flag in zip(pair, escalated, strict=True)
        )
        chance = np.random.default_rng(splits.lot(pair[0].content_key + pair[1].content_key, seed)).random()
        by = (
            "simulated cheap labeller" if not escalated.any() else "detector" if defer else "simulated trusted labeller"
        )
        yield Decision(int(chance >= expit(first - second)), by)
