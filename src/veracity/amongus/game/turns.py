"""What the engine gives a player, and what it takes back."""

from random import Random
from typing import Literal, NamedTuple, Protocol

from veracity.amongus.game.log import Kind, Mark
from veracity.amongus.game.views import View


class Action(NamedTuple):
    kind: Kind
    target: str = ""


class Turn(NamedTuple):
    view: View
    phase: Literal["act", "speak", "vote"]
    actions: list[Action]
    """The legal ones, which a prompt numbers from 1. There are none when it is time to speak."""
    rng: Random
    """This player's own, seeded by the game."""
    notes: str = ""
    """This player's latest private notes."""


class Reply(NamedTuple):
    """With neither a choice nor a message, the turn is lost, and the log says `unparsed`."""

    choice: int | None = None
    """An index into the turn's actions."""
    message: str | None = None
    notes: str = ""
    intents: tuple[Mark, ...] = ()
    unparsed: tuple[str, ...] = ()
    """Each attempt that could not be read."""
    tokens_in: int = 0
    tokens_out: int = 0


class Player(Protocol):
    """One player may fill many seats in many games at once, so all that it knows of a game is in the turn."""

    @property
    def name(self) -> str: ...

    def reply(self, turn: Turn) -> Reply: ...
