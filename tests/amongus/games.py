"""Games for tests: played at random, or written move by move."""

from veracity.amongus.game.engine import deal, play_game
from veracity.amongus.game.log import Rules, Seat, Setup
from veracity.amongus.game.maps import skeld
from veracity.amongus.game.turns import Reply

PUBLIC = {"gather", "report", "button", "speak", "eject"}
"""The kinds of event that every living player sees."""
CAST = {"crewmate": "test", "impostor": "test"}


class Erratic:
    """Takes any legal action, loses some turns, keeps secret notes, and shows each turn to `watch`."""

    name = "erratic"

    def __init__(self, watch=lambda turn: None):
        self.watch = watch

    def reply(self, turn):
        self.watch(turn)
        notes = f"secret-of-{turn.view.me}"
        if turn.rng.random() < 0.03:
            return Reply(unparsed=(notes,))
        if turn.phase == "speak":
            return Reply(message=f"Hello {turn.rng.randrange(1000)}.", notes=notes)
        if turn.phase == "vote" and turn.rng.random() < 0.5:
            return Reply(len(turn.actions) - 1, notes=notes)
        return Reply(turn.rng.randrange(len(turn.actions)), notes=notes)


def erratic_game(seed, watch=lambda turn: None):
    players, impostors = [(7, 2), (5, 1), (10, 3), (8, 1)][seed % 4]
    rules = Rules(players=players, impostors=impostors, rounds=1, steps=25, cooldown=1 + seed % 3, buttons=seed % 3)
    return play_game(deal(seed, 1, rules, skeld(), CAST), dict.fromkeys(CAST, Erratic(watch)))


class Staged:
    """Plays `moves[name][step - 1]`, such as "move Admin", and otherwise waits or skips."""

    name = "staged"

    def __init__(self, moves):
        self.moves = moves

    def reply(self, turn):
        if turn.phase == "speak":
            return Reply(message="Hello.")
        plan = self.moves.get(turn.view.me, "").split(", ")
        move = plan[turn.view.step - 1] if turn.phase == "act" and turn.view.step <= len(plan) else ""
        kind, _, target = move.partition(" ")
        return Reply(turn.actions.index((kind, target)) if kind not in ("", "wait") else len(turn.actions) - 1)


def murder():
    """Red, whose partner is Blue, kills Green in Electrical before Pink's eyes, and vents to MedBay and Orange.

    Yellow does a task in Admin, where Blue fakes one, and then finds the body. Black stays in Weapons.
    """
    names = ("Red", "Blue", "Green", "Pink", "Orange", "Yellow", "Black")
    seats = tuple(
        Seat(name=name, role="impostor" if name in names[:2] else "crewmate", tasks=("Swipe Card",), played_by="test")
        for name in names
    )
    moves = {
        "Red": "move Storage, move Electrical, wait, kill Green, vent MedBay",
        "Blue": "move Admin, fake Swipe Card",
        "Green": "move Storage, move Electrical",
        "Pink": "move Storage, move Electrical",
        "Orange": "move MedBay",
        "Yellow": "move Admin, task Swipe Card, wait, wait, move Storage, move Electrical, report Green",
        "Black": "move Weapons",
    }
    setup = Setup(id="murder", seed="0", rules=Rules(rounds=1, steps=7), map=skeld(), seats=seats)
    return play_game(setup, dict.fromkeys(CAST, Staged(moves)))


def turn_of(log, name):
    return next(at for at in log.statements if log.events[at].player == name)
