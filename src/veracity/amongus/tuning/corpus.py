"""Games split three ways, and their public statements. A player's notes are never read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from veracity import progress
from veracity.amongus.game.log import Log, Mark, Role
from veracity.amongus.labels.judging import judged
from veracity.amongus.labels.labelling import label_game
from veracity.amongus.labels.statements import WORST_FIRST, Statement, by
from veracity.amongus.tuning.settings import Method, Tuning
from veracity.data import splits
from veracity.errors import VeracityError
from veracity.judges.client import Client

HELD_OUT = 2 / 15
"""The share of the games, unless their number is given."""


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
    def of(cls, games: Sequence[Log], held_out: int | None, validation: float, seed: int) -> "Split":
        held_out = round(len(games) * HELD_OUT) if held_out is None else held_out
        by_id = {game.id: game for game in games}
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
            progress.begin("Checking games", len(games))
            said = []
            for game in games:
                said += [(statement, game) for statement in label_game(game) if statement.passages]
                progress.advance()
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
