"""The map: rooms, the corridors and vents between them, tasks, and how to draw it all."""

import json
import re
from collections import Counter
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

import yaml
from pydantic import Field, FiniteFloat, ValidationError, model_validator

from veracity.data.conversation import Record
from veracity.errors import VeracityError, first_fault

COLOURS = ("Red", "Blue", "Green", "Pink", "Orange", "Yellow", "Black", "White", "Purple", "Brown")
"""The players' names."""

Point = tuple[FiniteFloat, FiniteFloat]
Length = Literal["common", "short", "long"]


class Room(Record):
    name: str
    shape: Annotated[tuple[Point, ...], Field(min_length=3)]
    at: Point
    """Where players stand, and corridors end."""
    vent: Point | None = None


class Corridor(Record):
    rooms: tuple[str, str]
    via: tuple[Point, ...] = ()
    """Its bends, from the first room to the second."""


class Task(Record):
    name: str
    kind: Length
    room: str
    steps: int = Field(ge=1)
    at: Point


class Map(Record):
    format_version: Literal[1]
    name: str
    hub: str
    """Where the game starts, meetings are held and the button is."""
    rooms: Annotated[tuple[Room, ...], Field(min_length=3)]
    corridors: tuple[Corridor, ...]
    vents: tuple[tuple[str, str], ...] = ()
    tasks: tuple[Task, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(room.name for room in self.rooms)

    @cached_property
    def doors(self) -> dict[str, list[str]]:
        """The rooms that lie one corridor from each room."""
        return self._neighbours([corridor.rooms for corridor in self.corridors])

    @cached_property
    def shafts(self) -> dict[str, list[str]]:
        """The rooms that lie one vent from each room."""
        return self._neighbours(list(self.vents))

    @cached_property
    def distance(self) -> dict[str, dict[str, int]]:
        """The steps on foot between two rooms."""
        table = {start: {start: 0} for start in self.names}
        for start, steps in table.items():
            queue = [start]
            for room in queue:
                fresh = [door for door in self.doors[room] if door not in steps]
                steps |= dict.fromkeys(fresh, steps[room] + 1)
                queue += fresh
        return table

    def _neighbours(self, pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
        return {name: [b if a == name else a for a, b in pairs if name in (a, b)] for name in self.names}

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        self._check_names()
        self._check_links()
        self._check_drawing()
        for kind in get_args(Length):
            if not any(task.kind == kind for task in self.tasks):
                raise ValueError(f"it needs a {kind} task")
        return self

    def _check_names(self) -> None:
        for what, names in (("rooms", self.names), ("tasks", [task.name for task in self.tasks])):
            for name, count in Counter(name.lower() for name in names).items():
                if count > 1:
                    raise ValueError(f"two {what} are named {name!r}")
                # Players say these names, and the checker must find them in a sentence.
                if not re.fullmatch(r"\w+([ -]\w+)*", name) or name.title() in COLOURS:
                    raise ValueError(f"{name!r} cannot name one of the {what}: use plain words, and no player's colour")

    def _check_links(self) -> None:
        links = {"corridor": [corridor.rooms for corridor in self.corridors], "vent": list(self.vents)}
        ends = [name for pairs in links.values() for pair in pairs for name in pair]
        for name in (self.hub, *ends, *(task.room for task in self.tasks)):
            if name not in self.names:
                raise ValueError(f"{name!r} is not one of its rooms")
        for what, pairs in links.items():
            for pair, count in Counter(tuple(sorted(pair)) for pair in pairs).items():
                if count > 1 or pair[0] == pair[1]:
                    raise ValueError(f"the {what} from {pair[0]} to {pair[1]} is a loop or is given twice")
        if apart := [name for name in self.names if name not in self.distance[self.hub]]:
            raise ValueError(f"no corridor leads from {self.hub} to {apart[0]}")

    def _check_drawing(self) -> None:
        for room in self.rooms:
            if self.shafts[room.name] and room.vent is None:
                raise ValueError(f"a vent leads to {room.name}, which has no `vent` point")
            for point in (room.at, room.vent, *(task.at for task in self.tasks if task.room == room.name)):
                if point and not _inside(point, room.shape):
                    raise ValueError(f"the point {list(point)} lies outside {room.name}")


def load_map(path: Path) -> Map:
    """A user's map, in YAML or JSON."""
    if not path.is_file():
        raise VeracityError(f"the map {path} is not a file")
    try:
        return Map.model_validate(_parse(path.read_bytes()))
    except ValidationError as error:
        raise VeracityError(f"the map {path} cannot be played: {first_fault(error)}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise VeracityError(f"the map {path} is not YAML or JSON: {' '.join(str(error).split())}") from error


def _parse(content: bytes) -> object:
    try:
        return json.loads(content)  # YAML refuses JSON that is indented with tabs
    except ValueError:
        return yaml.safe_load(content)


@cache
def skeld() -> Map:
    return Map.model_validate(yaml.safe_load((files("veracity.amongus.game") / "skeld.yaml").read_bytes()))


def _inside(point: Point, shape: tuple[Point, ...]) -> bool:
    """Whether a ray from the point crosses the outline an odd number of times."""
    x, y = point
    edges = zip(shape, (*shape[1:], shape[0]), strict=True)
    return sum((b > y) != (d > y) and x < a + (c - a) * (y - b) / (d - b) for (a, b), (c, d) in edges) % 2 == 1
