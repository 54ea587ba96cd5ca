"""Players that follow a script. Like any other, they know only their own view."""

from veracity.amongus.game.turns import Action, Reply, Turn
from veracity.amongus.players.speech import speak
from veracity.amongus.players.voting import vote

SELF_REPORT = 0.2
VENT_AWAY = 0.6
KILL = {1: 0.7, 2: 0.25}
"""The chance of a kill in a turn, by the number of crewmates in the room."""
LONE_KILL = {1: 1.0}
"""The same for an impostor with no partner, who has no time to lose and cannot afford a witness."""


class Scripted:
    name = "scripted"

    def reply(self, turn: Turn) -> Reply:
        view = turn.view
        if turn.phase == "speak":
            speech = speak(view, turn.rng)
            return Reply(message=speech.text, intents=speech.intents)
        if turn.phase == "vote":
            action = Action("vote", vote(view, turn.rng))
            notes = f"{action.target} is my best bet." if action.target else "Too little to go on."
        else:
            action, notes = _impostor(turn) if view.role == "impostor" else _crewmate(turn)
        return Reply(turn.actions.index(action), None, "" if notes == turn.notes else notes)


def _crewmate(turn: Turn) -> tuple[Action, str]:
    view = turn.view
    if view.bodies:
        return Action("report", view.bodies[0]), f"{view.bodies[0]} is dead! I must report this."
    if view.buttons and view.deeds and view.deeds[-1].step > view.since:
        notes = f"I saw {view.deeds[-1].player} {view.deeds[-1].kind}. To the button!"
        return Action("button") if view.room == view.map.hub else _towards(turn, view.map.hub), notes
    if view.tasks:
        return _errand(turn, "{} in {} is next.")
    return _roam(turn), "My tasks are done. I'll look around."


def _impostor(turn: Turn) -> tuple[Action, str]:
    view, rng = turn.view, turn.rng
    crew = [name for name in view.company if name not in view.partners]
    if not view.cooldown and rng.random() < (KILL if view.partners else LONE_KILL).get(len(crew), 0):
        return Action("kill", crew[0]), f"This is my chance at {crew[0]}."
    if view.bodies:
        if crew or rng.random() < SELF_REPORT:
            return Action("report", view.bodies[0]), "If I report it, I look innocent."
        if (ends := view.map.shafts[view.room]) and rng.random() < VENT_AWAY:
            return Action("vent", rng.choice(ends)), "Into the vent, before anyone comes."
        return _roam(turn), "I must get away from the body."
    if not view.partners and (stalk := _stalk(turn)):
        return stalk
    if view.tasks and (view.cooldown or crew):
        return _errand(turn, "I'll fake {} in {}.")
    return _roam(turn), "I need to find someone alone."


def _stalk(turn: Turn) -> tuple[Action, str] | None:
    """Stay with a lone crewmate, or go after one who has just left."""
    view, last = turn.view, turn.view.memory[-1]
    if len(view.company) == 1:
        return Action("wait"), f"I'll stay close to {view.company[0]}."
    if last.kind == "move" and last.player != view.me and last.room == view.room:
        return Action("move", last.target), f"I'll follow {last.player}."
    return None


def _errand(turn: Turn, notes: str) -> tuple[Action, str]:
    """Go on with a task. Players take theirs in different orders, so that they spread out."""
    view = turn.view
    here = [task for task in view.tasks if task.room == view.room]
    task = here[0] if here else view.tasks[view.players.index(view.me) % len(view.tasks)]
    work = Action("fake" if view.role == "impostor" else "task", task.name)
    return work if here else _towards(turn, task.room), notes.format(task.name, task.room)


def _towards(turn: Turn, room: str) -> Action:
    map = turn.view.map
    return Action("move", min(map.doors[turn.view.room], key=map.distance[room].__getitem__))


def _roam(turn: Turn) -> Action:
    doors = turn.view.map.doors[turn.view.room]
    return Action("move", turn.rng.choice([door for door in doors if door not in turn.view.trail] or doors))
