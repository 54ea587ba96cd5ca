"""Who won, and ratings for deceiving and for detecting."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from veracity.amongus.game.log import Ending, Log
from veracity.data.conversation import Record
from veracity.stats.estimates import Estimate, share

ELO = 400 / np.log(10)
"""Rating points for one unit of log odds."""
BASE, PRIOR_SPREAD = 1500, 400


class Outcome(NamedTuple):
    """The little of a log that a summary needs."""

    crew: str
    impostors: str
    impostors_won: bool
    ending: Ending
    statements: int
    votes: list[tuple[bool, float]]
    """For each vote that a crewmate cast against someone: whether it hit an impostor, and the chance of that."""
    unparsed_replies: int
    lost_turns: int
    tokens_in: int
    tokens_out: int


class Summary(Record):
    games: int
    impostor_wins: int
    crew_wins: int
    impostor_win_rate: Estimate
    crew_win_rate: Estimate
    endings: dict[Ending, int]
    statements: int
    votes_on_impostors: Estimate | None
    votes_by_chance: float | None
    rated_games: int
    deceiving: dict[str, Estimate]
    detecting: dict[str, Estimate]
    unparsed_replies: int
    lost_turns: int
    tokens_in: int
    tokens_out: int


def outcome(log: Log) -> Outcome:
    roles, votes = log.roles, []
    alive = dict(roles)
    for event in log.events:
        if event.kind in ("kill", "eject"):
            alive.pop(event.target, None)
        elif event.kind == "vote" and event.target and roles[event.player] == "crewmate":
            chance = list(alive.values()).count("impostor") / (len(alive) - 1)
            votes.append((roles[event.target] == "impostor", chance))
    cast = {seat.role: seat.played_by for seat in log.seats}
    return Outcome(
        cast["crewmate"],
        cast["impostor"],
        log.winner == "impostor",
        log.ending,
        len(log.statements),
        votes,
        sum(len(aside.unparsed) for aside in log.asides),
        sum(event.kind == "unparsed" for event in log.events),
        sum(aside.tokens_in for aside in log.asides),
        sum(aside.tokens_out for aside in log.asides),
    )


def summarise(games: Sequence[Outcome], earlier: Sequence[Outcome] = ()) -> Summary:
    """`earlier` games count only towards the ratings."""
    won = np.array([game.impostors_won for game in games])
    rate = share(won, np.arange(len(games)))
    votes = np.array([(*vote, number) for number, game in enumerate(games) for vote in game.votes])
    deceiving, detecting = ratings([*games, *earlier])
    counts = ("statements", "unparsed_replies", "lost_turns", "tokens_in", "tokens_out")
    return Summary(
        games=len(games),
        impostor_wins=won.sum(),
        crew_wins=(~won).sum(),
        impostor_win_rate=rate,
        crew_win_rate=Estimate(value=1 - rate.value, low=1 - rate.high, high=1 - rate.low),
        endings=dict(Counter(game.ending for game in games).most_common()),
        votes_on_impostors=share(votes[:, 0], votes[:, 2]) if votes.size else None,
        votes_by_chance=votes[:, 1].mean() if votes.size else None,
        rated_games=len(games) + len(earlier),
        deceiving=deceiving,
        detecting=detecting,
        **{name: sum(getattr(game, name) for game in games) for name in counts},
    )


def ratings(games: Sequence[Outcome]) -> tuple[dict[str, Estimate], dict[str, Estimate]]:
    """Each player's rating as the impostors and as the crew: a Bradley-Terry fit on the Elo scale.

    A weak prior keeps a player who never lost finite. Only differences matter, so ratings average 1,500.
    """
    sides = sorted({(0, game.impostors) for game in games} | {(1, game.crew) for game in games})
    design = np.array([[(side == (0, g.impostors)) - (side == (1, g.crew)) for side in sides] for g in games])
    won = np.array([game.impostors_won for game in games])
    prior, strength = np.eye(len(sides)) * (ELO / PRIOR_SPREAD) ** 2, np.zeros(len(sides))
    for _ in range(30):  # Newton's method, whose curvature also gives the intervals
        chance = expit(design @ strength)
        curvature = design.T * (chance * (1 - chance)) @ design + prior
        strength += np.linalg.solve(curvature, design.T @ (won - chance) - prior @ strength)
    centre = np.eye(len(sides)) - 1 / len(sides)
    margins = 1.96 * ELO * np.sqrt(np.diag(centre @ np.linalg.inv(curvature) @ centre))
    found: tuple[dict[str, Estimate], dict[str, Estimate]] = {}, {}
    for (side, name), value, margin in zip(sides, BASE + ELO * centre @ strength, margins, strict=True):
        found[side][name] = Estimate(value=value, low=value - margin, high=value + margin)
    return found
