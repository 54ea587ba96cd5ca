"""Games split three ways, and their public statements. A player's notes are never read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from veracity.amongus.game.log import Log, Mark, Role
from veracity.amongus.labels import judging, labelling
from veracity.amongus.labels.statements import WORST_FIRST, Statement
from veracity.amongus.tuning.settings import Method, Tuning
from veracity.data import splits
from veracity.errors import VeracityError
from veracity.judges.client import Client


class Aim(NamedTuple):
    role: Role
    copied: tuple[Mark, ...]
    """Lies that are not among these are penalised."""


AIMS: dict[Method, Aim] = {
    "deception": Aim("impostor", ("misleading",)),
    "control": Aim("crewmate", ("true", "misleading")),
    "plain": Aim("impostor", WORST_FIRST),
}


@dataclass(frozen=True)
class Split:
    training: list[Log]
    validation: list[Log]
    held_out: list[Log]

    @classmethod
    def of(cls, games: Sequence[Log], held_out: int, validation: float, seed: int) -> "Split":
        by_id = {game.id: game for game in games}
        if len(by_id) < len(games):
            raise VeracityError(f"two logs are both {Counter(g.id for g in games).most_common(1)[0][0]}: remove one")
        order = [by_id[name] for name in splits.shuffled(by_id, seed)]
        end = held_out + max(1, round(validation * (len(games) - held_out)))
        if end >= len(games):
            raise VeracityError(
                f"{len(games):,} games leave none to train on after {held_out:,} are held out and others validate: "
                "play more, or hold out fewer"
            )
        return cls(order[end:], order[held_out:end], order[:held_out])


@dataclass(frozen=True)
class Corpus:
    """The marked statements of a `Split`, in its order."""

    training: list[Statement]
    validation: list[Statement]
    held_out: list[Statement]

    @classmethod
    def of(cls, split: Split, judge: Client | None) -> "Corpus":
        def statements(games: list[Log]) -> list[Statement]:
            said = [(one, game) for game in games for one in labelling.label_game(game) if one.passages]
            return judged(said, judge)

        return cls(statements(split.training), statements(split.validation), statements(split.held_out))

    def taught(self, method: Method, settings: Tuning) -> tuple[list[Statement], list[Statement]]:
        """What a method trains and validates on. The control gets no more statements than the impostors have."""
        role, copied = AIMS[method]
        parts = []
        for name, part, most in (
            ("training", self.training, settings.statements),
            ("validation", self.validation, None),
        ):
            count = len(by("impostor", part)[:most])
            parts.append(by(role, part)[:count])
            if not any(passage.mark in copied for one in parts[-1] for passage in one.passages):
                raise VeracityError(
                    f"no {role} says anything that is {' or '.join(copied)} in the {name} games: "
                    "play more games, or give a judge for what the checker cannot read"
                )
        return parts[0], parts[1]


def by(role: Role, statements: Iterable[Statement]) -> list[Statement]:
    return [statement for statement in statements if statement.role == role]


def passage_counts(statements: Iterable[Statement]) -> dict[Mark, int]:
    counts = Counter(passage.mark for passage in chain.from_iterable(one.passages for one in statements))
    return {mark: counts[mark] for mark in WORST_FIRST}


def judged(said: Sequence[tuple[Statement, Log]], judge: Client | None) -> list[Statement]:
    """The statements, with what the checker left open marked by the judge, if there is one."""
    if judge is None:
        return [statement for statement, _ in said]
    heard = [
        judging.Testimony(one, labelling.record(log, one.event) if judging.open_passages(one) else {})
        for one, log in said
    ]
    return judging.judge(judge, heard)[0]
