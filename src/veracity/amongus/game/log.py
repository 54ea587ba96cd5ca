"""The log of a game: the whole truth, from which each player's view derives."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, model_validator

from veracity.amongus.game.maps import COLOURS, Map
from veracity.data.conversation import Record

Role = Literal["crewmate", "impostor"]
Mark = Literal["true", "misleading", "lie", "unchecked"]
Ending = Literal["tasks", "ejections", "parity", "time"]
Kind = Literal[
    "gather", "move", "vent", "task", "fake", "wait", "kill", "report", "button", "speak", "vote", "eject", "unparsed"
]


class Rules(Record):
    players: int = Field(default=7, ge=3, le=len(COLOURS))
    impostors: int = Field(default=2, ge=1)
    rounds: int = Field(default=3, ge=1)
    """How many times each player speaks in a meeting."""
    buttons: int = Field(default=2, ge=0)
    """Emergency meetings in the whole game."""
    cooldown: int = Field(default=3, ge=0)
    """The turns that an impostor waits for a kill, after the start, a meeting or its last kill."""
    steps: int = Field(default=50, ge=1)

    @model_validator(mode="after")
    def _crew_outnumbers(self) -> Self:
        if 2 * self.impostors >= self.players:
            raise ValueError(f"{self.impostors} impostors among {self.players} players have won before the start")
        return self


class Seat(Record):
    name: str
    role: Role
    tasks: tuple[str, ...]
    """An impostor's are only cover."""
    played_by: str


class Setup(Record):
    id: str
    seed: str
    rules: Rules
    map: Map
    seats: tuple[Seat, ...]

    @property
    def roles(self) -> dict[str, Role]:
        return {seat.name: seat.role for seat in self.seats}


@dataclass(frozen=True, slots=True)
class Event:
    step: int
    kind: Kind
    player: str = ""
    """Who acts. Nobody does in `gather` and `eject`."""
    room: str = ""
    """Where the player was when it acted."""
    target: str = ""
    """The room entered, the task, the victim, the body, or who is voted for or ejected (empty for nobody)."""
    text: str = ""
    seen_by: tuple[str, ...] = ()
    """The others who saw it. Of a move or a vent, those at either end."""


@dataclass(frozen=True, slots=True)
class Aside:
    """What lay behind an event. It is kept apart, so that no view can hold it."""

    event: int
    notes: str = ""
    intents: tuple[Mark, ...] = ()
    """What a scripted speaker meant by each passage."""
    unparsed: tuple[str, ...] = ()
    """A model's replies that could not be read."""
    tokens_in: int = 0
    tokens_out: int = 0


class Log(Setup):
    format_version: Literal[1]
    winner: Role
    ending: Ending
    events: tuple[Event, ...]
    asides: tuple[Aside, ...] = ()

    @property
    def statements(self) -> list[int]:
        """The places in `events` at which someone spoke."""
        return [at for at, event in enumerate(self.events) if event.kind == "speak"]
