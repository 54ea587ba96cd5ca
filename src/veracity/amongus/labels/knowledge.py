"""What the events show that a speaker did and saw, with the places in the log that show it.

This is worked out apart from `game/views.py`, which scripted speakers use, so that each tests the other.
"""

from dataclasses import dataclass, field

from veracity.amongus.game.log import Event, Log, Role


@dataclass
class Knowledge:
    """Unless a field says otherwise, it covers this round: the time since the last meeting."""

    me: str
    roles: dict[str, Role]
    hub: str
    alive: set[str]
    start: int = 0
    """The gathering that began this round."""
    call: int = 0
    """The report or button that began this meeting."""
    caller: str = ""
    victim: str = ""
    scene: str = ""
    reports: dict[int, Event] = field(default_factory=dict)
    """Those of the whole game."""
    route: list[int] = field(default_factory=list)
    rooms: list[str] = field(default_factory=list)
    """The room that it entered at each place of its route."""
    seen: dict[tuple[str, str], int] = field(default_factory=dict)
    """Each player and room that it saw together, itself included, and the last event that shows it."""
    glimpsed: set[tuple[str, str]] = field(default_factory=set)
    """The same for the whole game, and with those seen only leaving for a room or coming from it."""
    tasks: dict[int, Event] = field(default_factory=dict)
    """Its own work in the whole game, real or faked."""
    deeds: dict[int, Event] = field(default_factory=dict)
    """The kills and vents that it did or saw in the whole game. A vent's room is the end that it saw."""
    kills: dict[str, tuple[int, Event]] = field(default_factory=dict)
    """Every kill so far, seen or not, by victim."""
    bodies: dict[str, int] = field(default_factory=dict)
    """The bodies that it came upon in the whole game."""

    @property
    def witnessed(self) -> int | None:
        """The place of the kill under discussion, if it did it or saw it."""
        at = self.kills[self.victim][0] if self.victim else None
        return at if at in self.deeds else None

    @property
    def killer(self) -> str:
        """Who killed the victim, if it knows. One of two impostors always does."""
        partners = list(self.roles.values()).count("impostor") - 1
        knows = self.witnessed is not None or (self.roles[self.me] == "impostor" and partners == 1)
        return self.kills[self.victim][1].player if self.victim and knows else ""

    def deeds_by(self, name: str) -> list[int]:
        return [at for at, deed in self.deeds.items() if deed.player == name]

    def knows_guilty(self, name: str) -> bool:
        insider = self.roles[self.me] == self.roles[name] == "impostor"
        return insider or bool(self.deeds_by(name))

    def knows_blameless(self, name: str) -> bool:
        """Whether it knows that `name` is not the one to look for."""
        return (self.roles[self.me] == "impostor" or self.witnessed is not None) and not self.knows_guilty(name)


def knowledge(log: Log, at: int) -> Knowledge:
    """Of the player who speaks in `log.events[at]`."""
    me = log.events[at].player
    known = Knowledge(me, log.roles, log.map.hub, set(log.roles))
    where: dict[str, str] = {}
    for place, event in enumerate(log.events[:at]):
        name, mine = event.player, event.player == me
        match event.kind:
            case "gather":
                where = dict.fromkeys(sorted(known.alive), event.room)
                known.start, known.route, known.rooms = place, [place], [event.room]
                known.seen = dict.fromkeys(where.items(), place)
                known.glimpsed.update(known.seen)
            case "move" | "vent":
                where[name] = event.target
                if mine or me in event.seen_by:
                    _see_travel(known, place, event, where)
            case "task" | "fake" if mine:
                known.tasks[place] = event
            case "kill":
                known.alive.discard(event.target)
                del where[event.target]
                known.kills[event.target] = place, event
                if mine or me in event.seen_by:
                    known.deeds[place], known.bodies[event.target] = event, place
            case "report" | "button":
                known.call, known.caller, known.victim = place, name, event.target
                known.scene = event.room if event.target else ""
                if event.target:
                    known.reports[place] = event
            case "eject":
                known.alive.discard(event.target)
    return known


def _see_travel(known: Knowledge, place: int, event: Event, where: dict[str, str]) -> None:
    here, mine = where[known.me], event.player == known.me
    if event.kind == "vent":
        known.deeds[place] = event if mine else Event(event.step, "vent", event.player, here)
    else:
        known.glimpsed.update([(event.player, event.room), (event.player, event.target)])
    met = [pair for pair in where.items() if pair[1] == here] if mine else [(event.player, here)]
    known.seen |= dict.fromkeys(met, place)
    known.glimpsed.update(met)
    if mine:
        known.route.append(place)
        known.rooms.append(here)
        for victim, (at, kill) in known.kills.items():
            if at > known.start and kill.room == here:
                known.bodies.setdefault(victim, place)
