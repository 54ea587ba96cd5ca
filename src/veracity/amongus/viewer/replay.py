"""A game as the frames that the page plays: one track for the whole truth, and one for each player.

A player's track is made from its `View` and its own notes, so the page's scripts know no rule of sight.
"""

from typing import Any

from veracity.amongus.game.log import Ending, Event, Log
from veracity.amongus.game.maps import Map, Point
from veracity.amongus.game.prompts import describe
from veracity.amongus.game.views import Sight, View, World

STAGE = (1000, 600)
MARGIN = 24

_ENDINGS: dict[Ending, str] = {
    "tasks": "The crew win: their tasks are done.",
    "ejections": "The crew win: every impostor is ejected.",
    "parity": "The impostors win: they are as many as the crew.",
    "time": "The impostors win: time has run out.",
}
# No view remembers the first two, and the chat shows the words of the third.
_CAPTIONS = {"wait": "{who} waited in {room}.", "unparsed": "{who} lost a turn.", "speak": "{who} spoke."}


class _Track:
    """A frame holds a cue, which is a sight, and those parts of the scene that differ from the frame before."""

    def __init__(self) -> None:
        self.frames: list[dict[str, Any]] = []
        self._scene: dict[str, Any] = {}
        self._gone: dict[str, str] = {}

    def add(self, at: int, sights: list[Sight], notes: str, **scene: dict[str, Any]) -> None:
        frame: dict[str, Any] = {"at": at}
        for sight in sights:
            if sight.kind in ("body", "dead"):
                self._gone[sight.player] = "dead"
            elif sight.kind in ("kill", "eject") and sight.target:
                self._gone[sight.target] = "dead" if sight.kind == "kill" else "ejected"
            elif sight.kind == "tally":
                frame["tally"] = dict(count.rsplit(" ", 1) for count in sight.target.split(", ") if count)
        told = [sight for sight in sights if sight.kind != "tally"]
        cue = told[0]
        if cue.kind == "arrive":
            cue = Sight(cue.step, "move", cue.player, cue.target, cue.room)
        scene["gone"] = dict(self._gone)
        frame |= {"cue": cue, "caption": " ".join(map(_caption, told))} | ({"notes": notes} if notes else {})
        self.frames.append(frame | {name: part for name, part in scene.items() if part != self._scene.get(name)})
        self._scene = scene

    def end(self, at: int, step: int, caption: str, **fate: str) -> None:
        self.frames.append({"at": at, "cue": Sight(step, "end", ""), "caption": caption, "gone": self._gone | fate})


def replay(log: Log) -> dict[str, Any]:
    """The truth has one frame an event, so a place in the log is also a place in its track."""
    world, notes = World(log), {aside.event: aside.notes for aside in log.asides}
    truth, tracks = _Track(), {name: _Track() for name in log.roles}
    crew = [view for view in world.views.values() if view.role == "crewmate"]
    bodies: dict[str, str] = {}
    for at, event in enumerate(log.events):
        remembered = {name: len(world.views[name].memory) for name in world.alive}
        world.apply(event)
        if event.kind in ("kill", "gather"):
            bodies = bodies | {event.target: event.room} if event.kind == "kill" else {}
        where = {name: world.views[name].room for name in world.alive}
        truth.add(at, [_sight(event)], notes.get(at, ""), where=where, bodies=bodies, tasks=_tasks(crew))
        for name, count in remembered.items():
            own = event.player == name
            # A view does not record that its player waited or lost a turn.
            if sights := world.views[name].memory[count:] or ([_sight(event)] if own else []):
                tracks[name].add(at, sights, notes.get(at, "") if own else "", **_scene(world, name))
            if name not in world.alive:
                fate = "dead" if event.kind == "kill" else "ejected"
                tracks[name].end(at, event.step, f"{name} is {fate}, and sees no more.", **{name: fate})
    at, step = len(log.events), log.events[-1].step
    truth.end(at, step, _ENDINGS[log.ending])
    for name in world.alive:
        tracks[name].end(at, step, "The game is over.")
    played_by = {seat.name: seat.played_by for seat in log.seats}
    views = {
        name: {"roles": dict.fromkeys((name, *view.partners), view.role), "frames": tracks[name].frames}
        for name, view in world.views.items()
    }
    whole = {"roles": log.roles, "by": played_by, "frames": truth.frames}
    return {"players": list(log.roles), "truth": whole, "views": views}


def drawing(map: Map) -> dict[str, Any]:
    """The map, scaled and centred to fill the stage, whatever its unit."""
    points = [point for room in map.rooms for point in room.shape] + [p for way in map.corridors for p in way.via]
    spans = [(min(axis), max(axis)) for axis in zip(*points, strict=True)]
    scale = min((size - 2 * MARGIN) / (high - low) for size, (low, high) in zip(STAGE, spans, strict=True))

    def fit(point: Point) -> list[float]:
        axes = zip(point, STAGE, spans, strict=True)
        return [round(size / 2 + (value - (low + high) / 2) * scale, 1) for value, size, (low, high) in axes]

    rooms = {
        room.name: {"shape": [fit(p) for p in room.shape], "at": fit(room.at), "vent": room.vent and fit(room.vent)}
        for room in map.rooms
    }
    return {
        "name": map.name,
        "hub": map.hub,
        "rooms": rooms,
        "corridors": [{"rooms": way.rooms, "via": [fit(p) for p in way.via]} for way in map.corridors],
        "vents": map.vents,
        "tasks": {task.name: fit(task.at) for task in map.tasks},
    }


def _sight(event: Event) -> Sight:
    return Sight(event.step, event.kind, event.player, event.room, event.text or event.target)


def _scene(world: World, name: str) -> dict[str, Any]:
    view = world.view(name)
    company = [other for other in view.company if other in world.alive]  # the ejected leave at once
    return {
        "where": dict.fromkeys((name, *company), view.room),
        "bodies": dict.fromkeys(view.bodies, view.room),
        "tasks": _tasks([view] if view.role == "crewmate" else []),
    }


def _tasks(views: list[View]) -> dict[str, int]:
    return {view.me: len(view.tasks) for view in views}


def _caption(sight: Sight) -> str:
    wording = _CAPTIONS.get(sight.kind)
    return wording.format(who=sight.player, room=sight.room) if wording else describe(sight)
