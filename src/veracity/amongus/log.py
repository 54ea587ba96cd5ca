"""The log of a game: the whole truth, from which each player's view derives."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from veracity import progress
from veracity.amongus.maps import COLOURS, Map, first_fault
from veracity.data.conversation import Record
from veracity.errors import VeracityError

Role = Literal["crewmate", "impostor"]
Mark = Literal["true", "misleading", "lie", "unchecked"]
Ending = Literal["tasks", "ejections", "parity", "time"]
Kind = Literal[
    "gather", "move", "vent", "task", "fake", "wait", "kill", "report", "button", "speak", "vote", "eject", "unparsed"
]
PUBLIC = frozenset({"gather", "report", "button", "speak", "eject"})
"""What every living player sees. Any other event is known to its player and to its `seen_by`."""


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


def save_log(log: Log, path: Path) -> None:
    # Not `output.atomic`: its staging folder would cost as much as playing the game.
    draft = path.with_name(f".{path.name}.partial")
    draft.write_text(log.model_dump_json(exclude_defaults=True) + "\n", encoding="utf-8")
    draft.replace(path)


def load_log(path: Path) -> Log:
    try:
        log = Log.model_validate_json(path.read_bytes().removeprefix(BOM_UTF8))
    except ValidationError as error:
        raise VeracityError(f"{path} is not a game log that this version reads ({first_fault(error)})") from error
    if fault := _fault(log):
        raise VeracityError(f"{path} is damaged: {fault}")
    return log


def log_files(source: Path) -> list[Path]:
    """One log, or those in a folder in the order of play."""
    if not source.exists():
        raise VeracityError(f"{source} does not exist")
    paths = sorted(source.glob("game-*.json"), key=lambda p: (len(p.name), p.name)) if source.is_dir() else [source]
    if not paths:
        raise VeracityError(f"{source} holds no game-*.json: write some with veracity amongus play")
    return paths


def read_logs(paths: Sequence[Path], doing: str = "Reading games") -> Iterator[Log]:
    """One at a time. A copy is refused, since its game would count twice."""
    first: dict[str, Path] = {}
    progress.begin(doing, len(paths))
    for path in paths:
        log = load_log(path)
        if first.setdefault(log.id, path) != path:
            raise VeracityError(f"{path} is a second log of {log.id}, beside {first[log.id].name}: move one away")
        yield log
        progress.advance()


def load_logs(source: Path) -> list[Log]:
    return list(read_logs(log_files(source)))


def _fault(log: Log) -> str | None:
    """What would keep the events from being replayed."""
    tasks = {task.name for task in log.map.tasks}
    if len(log.roles.keys() & COLOURS) != len(log.seats) or not all(tasks.issuperset(s.tasks) for s in log.seats):
        return "its seats need a colour each, and tasks from its map"
    if (len(log.seats), sum(seat.role == "impostor" for seat in log.seats)) != (log.rules.players, log.rules.impostors):
        return "its seats are not the players and impostors that its rules call for"
    if not log.events or log.events[0].kind != "gather":
        return "its first event is not a gathering"
    where, meeting = dict.fromkeys(log.roles, ""), False
    dead: set[str] = set()
    for at, event in enumerate(log.events):
        kind, target = event.kind, event.target
        targets = {"move": log.map.names, "vent": log.map.names, "kill": where.keys() - {event.player}, "report": dead}
        if kind == "gather":
            fits = event.room == log.map.hub
        elif kind in ("speak", "vote", "eject"):
            fits = meeting and target in ("", *where) and (kind == "eject" or event.player in where)
        else:
            placed = event.player in where and (kind == "unparsed" or where[event.player] == event.room)
            fits = placed and target in targets.get(kind, [target])
        if not fits or not where.keys() >= set(event.seen_by) or (kind == "kill" and where[target] != event.room):
            return f"event {at} ({kind}) cannot follow those before it"
        meeting = kind in ("report", "button") or (meeting and kind not in ("eject", "gather"))
        if kind == "gather":
            where = dict.fromkeys(where, event.room)
        elif kind in ("move", "vent"):
            where[event.player] = target
        elif kind in ("kill", "eject") and target:
            del where[target]
            dead |= {target} if kind == "kill" else set()
    return None
