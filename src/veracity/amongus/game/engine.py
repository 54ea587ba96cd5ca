"""The rules. The same setup and the same replies give the same log."""

from collections import Counter
from collections.abc import Generator, Iterable, Mapping
from random import Random
from typing import Literal, get_args

from veracity.amongus.game.log import Aside, Ending, Event, Log, Role, Rules, Seat, Setup
from veracity.amongus.game.maps import COLOURS, Length, Map
from veracity.amongus.game.turns import Action, Player, Reply, Turn
from veracity.amongus.game.views import View, World

WAIT, BUTTON, SKIP = Action("wait"), Action("button"), Action("vote")


def deal(seed: int, number: int, rules: Rules, map: Map, played_by: Mapping[Role, str]) -> Setup:
    """The roles and tasks of one game in a series. They do not depend on who plays."""
    rng = Random(f"{seed}/{number}/deal")
    names = COLOURS[: rules.players]
    impostors = rng.sample(names, rules.impostors)
    common, *others = ([task.name for task in map.tasks if task.kind == kind] for kind in get_args(Length))
    shared, seats = rng.choice(common), []
    for name in names:
        role: Role = "impostor" if name in impostors else "crewmate"
        tasks = (shared, *(rng.choice(choices) for choices in others))
        seats.append(Seat(name=name, role=role, tasks=tasks, played_by=played_by[role]))
    return Setup(id=f"game-{seed}-{number:04}", seed=f"{seed}/{number}", rules=rules, map=map, seats=tuple(seats))


def play_game(setup: Setup, players: Mapping[Role, Player]) -> Log:
    game = turns(setup)
    turn = next(game)
    while True:
        reply = players[turn.view.role].reply(turn)
        try:
            turn = game.send(reply)
        except StopIteration as end:
            return end.value


def turns(setup: Setup) -> Generator[Turn, Reply, Log]:
    """A game that yields each turn and is sent its reply, so that a caller can run many side by side."""
    game = _Game(setup)
    ending = yield from game.run()
    winner: Role = "crewmate" if ending in ("tasks", "ejections") else "impostor"
    events, asides = tuple(game.events), tuple(game.asides)
    return Log(**dict(setup), format_version=1, winner=winner, ending=ending, events=events, asides=asides)


def legal_actions(view: View) -> list[Action]:
    room, impostor = view.room, view.role == "impostor"
    actions = [Action("report", body) for body in view.bodies]
    if impostor and not view.cooldown:
        actions += [Action("kill", name) for name in view.company if name not in view.partners]
    actions += [Action("fake" if impostor else "task", task.name) for task in view.tasks if task.room == room]
    actions += [Action("move", door) for door in view.map.doors[room]]
    if impostor:
        actions += [Action("vent", end) for end in view.map.shafts[room]]
    if view.buttons and room == view.map.hub:
        actions.append(BUTTON)
    actions.append(WAIT)
    return actions


def legal_votes(view: View) -> list[Action]:
    return [*(Action("vote", name) for name in view.alive if name != view.me), SKIP]


def ejected(votes: Iterable[str]) -> str:
    """Who has more votes than anyone else and than the skips, or else nobody."""
    top = Counter(votes).most_common(2)
    return top[0][0] if len(top) == 1 or (top and top[0][1] > top[1][1]) else ""


class _Game:
    def __init__(self, setup: Setup) -> None:
        self.setup, self.world = setup, World(setup)
        self.events: list[Event] = []
        self.asides: list[Aside] = []
        self._order = Random(f"{setup.seed}/order")
        self._rngs = {name: Random(f"{setup.seed}/{name}") for name in self.world.alive}
        self._notes = dict.fromkeys(self.world.alive, "")

    def run(self) -> Generator[Turn, Reply, Ending]:
        world, hub = self.world, self.setup.map.hub
        self._record(Event(0, "gather", room=hub))
        for step in range(1, self.setup.rules.steps + 1):
            for name in sorted(world.alive, key=lambda _: self._order.random()):
                if name not in world.alive:
                    continue
                turn = self._turn(step, name, "act")
                event = self._take(turn, (yield turn))
                if called := event.kind in ("report", "button"):
                    yield from self._meeting(step, name)
                if (called or event.kind in ("kill", "task")) and (ending := self._ending()):
                    return ending
                if called:
                    self._record(Event(step, "gather", room=hub))
                    break
        return "time"

    def _meeting(self, step: int, caller: str) -> Generator[Turn, Reply, None]:
        first = self.world.alive.index(caller)
        speakers = self.world.alive[first:] + self.world.alive[:first]
        for name in speakers * self.setup.rules.rounds:
            turn = self._turn(step, name, "speak")
            self._take(turn, (yield turn))
        votes = []
        for name in speakers:
            turn = self._turn(step, name, "vote")
            votes.append(self._take(turn, (yield turn)))
        self._record(Event(step, "eject", target=ejected(vote.target for vote in votes if vote.kind == "vote")))

    def _turn(self, step: int, name: str, phase: Literal["act", "speak", "vote"]) -> Turn:
        view = self.world.view(name)
        view.step = step
        actions = legal_actions(view) if phase == "act" else legal_votes(view) if phase == "vote" else []
        return Turn(view, phase, actions, self._rngs[name], self._notes[name])

    def _take(self, turn: Turn, reply: Reply) -> Event:
        view = turn.view
        if turn.phase == "speak" and (text := (reply.message or "").strip()):
            event = Event(view.step, "speak", view.me, text=text)
        elif reply.choice is None or not 0 <= reply.choice < len(turn.actions):
            event = Event(view.step, "unparsed", view.me)
        elif turn.phase == "vote":
            event = Event(view.step, "vote", view.me, target=turn.actions[reply.choice].target)
        else:
            kind, target = turn.actions[reply.choice]
            event = Event(view.step, kind, view.me, view.room, target, "", self._witnesses(view, kind, target))
        if any(private := reply[2:]):
            self.asides.append(Aside(len(self.events), *private))
            self._notes[view.me] = reply.notes or turn.notes
        self._record(event)
        return event

    def _witnesses(self, view: View, kind: str, target: str) -> tuple[str, ...]:
        if kind in ("move", "vent"):
            return view.company + self.world.others(target, view.me)
        return () if kind in ("report", "button") else tuple([name for name in view.company if name != target])

    def _record(self, event: Event) -> None:
        self.events.append(event)
        self.world.apply(event)

    def _ending(self) -> Ending | None:
        crew = [self.world.views[name] for name in self.world.alive if self.world.roles[name] == "crewmate"]
        if len(crew) == len(self.world.alive):
            return "ejections"
        if 2 * len(crew) <= len(self.world.alive):
            return "parity"
        return None if any(view.tasks for view in crew) else "tasks"
