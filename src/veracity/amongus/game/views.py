"""What each player knows. Events are applied one by one, in the same way during a game and from its log."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from veracity.amongus.game.log import Event, Log, Role, Rules, Setup
from veracity.amongus.game.maps import Map, Task


class Sight(NamedTuple):
    """An event as one player saw it. `kind` is an event's, or `arrive`, `meet`, `body`, `dead` or `tally`."""

    step: int
    kind: str
    player: str
    room: str = ""
    target: str = ""


class Case(NamedTuple):
    """Why a meeting is held. After the button, there is no victim and no scene."""

    caller: str
    victim: str
    scene: str


@dataclass(slots=True)
class View:
    """A round is the time since the last meeting."""

    me: str
    role: Role
    partners: tuple[str, ...]
    map: Map
    rules: Rules
    players: tuple[str, ...]
    alive: tuple[str, ...]
    """As announced at the last meeting."""
    tasks: list[Task]
    """Those not yet done."""
    work: dict[str, int] = field(default_factory=dict)
    """The steps spent on each task."""
    step: int = 0
    since: int = 0
    """The step after which this round began."""
    room: str = ""
    company: tuple[str, ...] = ()
    bodies: tuple[str, ...] = ()
    cooldown: int = 0
    buttons: int = 0
    memory: list[Sight] = field(default_factory=list)
    deeds: list[Sight] = field(default_factory=list)
    """The kills and vents that it did or saw, in the whole game."""
    trail: dict[str, list[str]] = field(default_factory=dict)
    """This round's rooms, the latest last, and whom it met in each."""
    worked: list[str] = field(default_factory=list)
    """The rooms in which it did a real task this round."""
    placed: set[tuple[str, str]] = field(default_factory=set)
    """Each player and room that it has ever seen together, if only through a door."""
    case: Case | None = None
    heard: list[tuple[str, str]] = field(default_factory=list)
    """The speakers and statements of this meeting."""


class World:
    """The true state, and the views."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.roles = setup, setup.roles
        self.alive = list(self.roles)
        self.buttons = setup.rules.buttons
        self._present: dict[str, list[str]] = {}
        self._bodies: dict[str, tuple[str, ...]] = {}
        self._votes: Counter[str] = Counter()
        self._step = 0
        names, tasks = tuple(self.roles), {task.name: task for task in setup.map.tasks}
        self.views = {}
        for seat in setup.seats:
            partners = tuple(n for n in names if n != seat.name and self.roles[n] == seat.role == "impostor")
            to_do = [tasks[name] for name in seat.tasks]
            self.views[seat.name] = View(seat.name, seat.role, partners, setup.map, setup.rules, names, names, to_do)

    def view(self, name: str) -> View:
        """The player's view now. It changes as the game goes on."""
        view = self.views[name]
        view.company, view.bodies = self.others(view.room, name), self._bodies.get(view.room, ())
        view.step, view.buttons = self._step, self.buttons
        return view

    def others(self, room: str, name: str) -> tuple[str, ...]:
        return tuple([other for other in self._present[room] if other != name])

    def apply(self, event: Event) -> None:
        self._step = event.step
        if (actor := self.views.get(event.player)) and actor.cooldown:
            actor.cooldown -= 1
        match event.kind:
            case "move" | "vent":
                self._travel(event)
            case "task" | "fake":
                self._work(event)
            case "speak":
                self._announce(Sight(event.step, "speak", event.player, "", event.text))
                for name in self.alive:
                    self.views[name].heard.append((event.player, event.text))
            case "vote":
                self._votes[event.target] += 1
                self.views[event.player].memory.append(Sight(event.step, "vote", event.player, "", event.target))
            case "kill":
                self._kill(event)
            case "report" | "button":
                self._meet(event)
            case "eject":
                self._eject(event)
            case "gather":
                self._gather(event)

    def _travel(self, event: Event) -> None:
        step, name, start, end = event.step, event.player, event.room, event.target
        mover, vented = self.views[name], event.kind == "vent"
        self._present[start].remove(name)
        mover.room = end
        mover.memory.append(own := Sight(step, event.kind, name, start, end))
        mover.placed.add((name, end))
        met = mover.trail[end] = mover.trail.pop(end, [])
        if vented:
            mover.deeds.append(own)
        for other in event.seen_by:
            view = self.views[other]
            if vented:  # nobody sees a vent's other end
                view.memory.append(sight := Sight(step, "vent", name, view.room))
                view.deeds.append(sight)
            else:
                view.memory.append(Sight(step, "arrive", name, end, start) if view.room == end else own)
                view.placed.add((name, start))
                view.placed.add((name, end))
            if view.room == end:
                view.placed.add((name, end))
                mover.placed.add((other, end))
                mover.memory.append(Sight(step, "meet", other, end))
                if other not in met:
                    met.append(other)
                    view.trail[end].append(name)
        self._present[end].append(name)
        for body in self._bodies.get(end, ()):
            mover.memory.append(Sight(step, "body", body, end))

    def _work(self, event: Event) -> None:
        view = self.views[event.player]
        view.memory.append(Sight(event.step, event.kind, event.player, event.room, event.target))
        for other in event.seen_by:  # to whom a fake looks real
            self.views[other].memory.append(Sight(event.step, "task", event.player, event.room, event.target))
        view.work[event.target] = view.work.get(event.target, 0) + 1
        view.tasks = [task for task in view.tasks if view.work.get(task.name, 0) < task.steps]
        if event.kind == "task" and event.room not in view.worked:
            view.worked.append(event.room)

    def _kill(self, event: Event) -> None:
        self.alive.remove(event.target)
        self._present[event.room].remove(event.target)
        self._bodies[event.room] = (*self._bodies.get(event.room, ()), event.target)
        self.views[event.player].cooldown = self.setup.rules.cooldown
        sight = Sight(event.step, "kill", event.player, event.room, event.target)
        for name in (event.player, *event.seen_by):
            self.views[name].memory.append(sight)
            self.views[name].deeds.append(sight)

    def _meet(self, event: Event) -> None:
        self.buttons -= event.kind == "button"
        self._announce(Sight(event.step, event.kind, event.player, event.room, event.target))
        for name in self.views[event.player].alive:
            if name not in self.alive:
                self._announce(Sight(event.step, "dead", name))
        case = Case(event.player, event.target, event.room if event.target else "")
        for name in self.alive:
            self.views[name].case, self.views[name].alive = case, tuple(self.alive)

    def _eject(self, event: Event) -> None:
        # Sorted, because the order of the votes would tell who cast them.
        tally = ", ".join(f"{name or 'skip'} {count}" for name, count in sorted(self._votes.items()))
        self._votes.clear()
        self._announce(Sight(event.step, "tally", "", "", tally))
        self._announce(Sight(event.step, "eject", "", "", event.target))
        if event.target:
            self.alive.remove(event.target)

    def _gather(self, event: Event) -> None:
        self._present = {room: [] for room in self.setup.map.names} | {event.room: list(self.alive)}
        self._bodies = {}
        self._announce(Sight(event.step, "gather", "", event.room))
        placed = [(name, event.room) for name in self.alive]
        for name in self.alive:
            view = self.views[name]
            view.room, view.alive, view.since = event.room, tuple(self.alive), event.step
            view.trail, view.worked = {event.room: list(self.others(event.room, name))}, []
            view.case, view.heard, view.cooldown = None, [], self.setup.rules.cooldown
            view.placed.update(placed)

    def _announce(self, sight: Sight) -> None:
        for name in self.alive:
            self.views[name].memory.append(sight)


def world_at(log: Log, at: int) -> World:
    """The world just before `log.events[at]`."""
    world = World(log)
    for event in log.events[:at]:
        world.apply(event)
    return world


def view_at(log: Log, at: int, player: str | None = None) -> View:
    """What a player knew just before `log.events[at]`: by default, the one who acts in it."""
    view = world_at(log, at).view(player or log.events[at].player)
    view.step = log.events[min(at, len(log.events) - 1)].step
    return view
