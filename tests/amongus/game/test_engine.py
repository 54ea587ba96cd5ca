import json
import os
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest

from tests.amongus.games import CAST, PUBLIC, erratic_game, murder, turn_of
from veracity.amongus.game.engine import deal, ejected, play_game
from veracity.amongus.game.log import Rules
from veracity.amongus.game.maps import skeld
from veracity.amongus.game.prompts import full_prompt, short_prompt
from veracity.amongus.game.storage import load_log, save_log
from veracity.amongus.game.turns import Reply, Turn
from veracity.amongus.game.views import view_at
from veracity.amongus.labels.labelling import label_game
from veracity.amongus.playing import play
from veracity.errors import VeracityError


def referee(log):
    """The rules written again, over the log alone."""
    roles, rules, tasks = log.roles, log.rules, {task.name: task for task in log.map.tasks}
    where, bodies, work, acted = dict.fromkeys(roles), {}, Counter(), set()
    presses, votes = 0, []

    def over():
        crew = [seat for seat in log.seats if seat.name in where and seat.role == "crewmate"]
        done = all(work[seat.name, name] == tasks[name].steps for seat in crew for name in seat.tasks)
        return "ejections" if len(crew) == len(where) else "parity" if 2 * len(crew) <= len(where) else done and "tasks"

    for e in log.events:
        assert not over()
        if e.kind == "gather":
            where, bodies, waited, meeting = dict.fromkeys(where, log.map.hub), {}, Counter(), False
            continue
        if e.kind == "eject":
            counts = Counter(votes)
            leaders = [name for name in counts if counts[name] == max(counts.values())]
            assert e.target == (leaders[0] if len(leaders) == 1 else "")
            where.pop(e.target, None)
            continue
        assert e.player in where
        if meeting:
            assert e.kind in ("speak", "vote", "unparsed")
            assert e.target in ("", *where) and e.target != e.player
            votes += [e.target] * (e.kind == "vote")
            continue
        assert (e.step, e.player) not in acted and e.step <= rules.steps
        acted.add((e.step, e.player))
        waited[e.player] += 1
        if e.kind == "unparsed":
            continue
        assert e.room == where[e.player]
        assert e.kind not in ("kill", "vent", "fake") or roles[e.player] == "impostor"
        if e.kind == "kill":
            assert roles[e.target] == "crewmate" and where.pop(e.target) == e.room and waited[e.player] > rules.cooldown
            bodies[e.target], waited[e.player] = e.room, 0
        elif e.kind in ("move", "vent"):
            links = log.map.vents if e.kind == "vent" else [corridor.rooms for corridor in log.map.corridors]
            assert {e.room, e.target} in map(set, links)
            where[e.player] = e.target
        elif e.kind in ("task", "fake"):
            work[e.player, e.target] += 1
            assert tasks[e.target].room == e.room and work[e.player, e.target] <= tasks[e.target].steps
            assert e.kind == "fake" or roles[e.player] == "crewmate"
        elif e.kind in ("report", "button"):
            presses, meeting, votes = presses + (e.kind == "button"), True, []
            assert e.room == (bodies[e.target] if e.kind == "report" else log.map.hub) and presses <= rules.buttons
            continue
        assert set(e.seen_by) == {name for name in where if where[name] in (e.room, where[e.player])} - {e.player}
    assert log.ending == (over() or "time")
    assert over() or log.events[-1].step == rules.steps
    assert (log.winner == "impostor") == (log.ending in ("parity", "time"))


def test_only_legal_moves_happen_and_every_log_reads_back(tmp_path):
    logs = [*map(erratic_game, range(80)), *play(25, seed=1), *play(25, seed=1, rules=Rules(players=5, impostors=1))]
    for log in logs:
        referee(log)
        save_log(log, tmp_path / "game.json")
        assert load_log(tmp_path / "game.json") == log
    assert {log.ending for log in logs} == {"tasks", "ejections", "parity", "time"}
    assert len({event.kind for log in logs for event in log.events}) == 13


def prompts(view):
    return full_prompt(Turn(view, "act", [], None)), view.case and short_prompt(view)


def test_a_view_from_the_log_is_the_view_in_the_game():
    for seed in range(4):
        live = []
        log = erratic_game(seed, lambda turn, live=live: live.append(prompts(turn.view)))
        turns = [at for at, event in enumerate(log.events) if event.player]
        assert [prompts(view_at(log, at)) for at in turns[::5]] == live[::5]


def censored(log, at, me):
    """Another history that `me` could not tell from the true one."""
    roles = log.roles
    events, where = [], {}
    for e in log.events[:at]:
        if e.kind == "gather":
            where = dict.fromkeys(roles, e.room)
        if e.kind in PUBLIC or e.player == me:
            events.append(e)
        elif e.kind in ("move", "vent") and me not in e.seen_by:
            events.append(replace(e, kind="vent" if e.kind == "move" else "move"))
        elif e.kind == "vent" and where[me] == e.room:  # it goes somewhere else first
            detour = next(room for room in log.map.names if room not in (e.room, e.target))
            events += [replace(e, target=detour, seen_by=(me,)), replace(e, room=detour, seen_by=())]
        elif e.kind in ("task", "fake"):
            events += [replace(e, kind="task" if e.kind == "fake" else "fake")] * (me in e.seen_by)
        elif e.kind == "kill" and me not in e.seen_by:
            events.append(replace(e, player=next(name for name in roles if name not in (me, e.player, e.target))))
        elif e.kind == "vote":
            events.append(replace(e, player=next(name for name in roles if name not in (me, e.player))))
        elif e.kind not in ("wait", "unparsed"):
            events.append(e)
        if e.kind in ("move", "vent"):
            where[e.player] = e.target
    other = {"crewmate": "impostor", "impostor": "crewmate"}
    seats = [
        seat if seat.name == me else seat.model_copy(update={"tasks": (), "role": other[seat.role]})
        for seat in log.seats
    ]
    hidden = {"events": (*events, log.events[at]), "asides": ()} | ({"seats": seats} if roles[me] == "crewmate" else {})
    return log.model_copy(update=hidden)


def test_no_prompt_changes_with_what_its_player_could_not_know():
    for log in map(erratic_game, range(24)):
        for at in [*range(5, len(log.events), 23), *log.statements[::3]]:
            if me := log.events[at].player:
                twin = censored(log, at, me)
                view = view_at(twin, len(twin.events) - 1)
                assert prompts(view) == prompts(view_at(log, at))


def test_a_prompt_holds_what_its_player_does_know():
    log = murder()
    assert short_prompt(view_at(log, turn_of(log, "Pink")))[1].content.splitlines()[3:] == [
        "I was in Electrical with Red, Green, Yellow.",
        "I saw Red vent in Electrical.",
        "I saw Red kill Green in Electrical.",
        "Yellow reported Green dead in Electrical.",
        "Blue: Hello.",
    ]
    assert "I am Blue, an impostor with Red." in prompts(view_at(log, turn_of(log, "Blue")))[0][1].content
    orange = prompts(view_at(log, turn_of(log, "Orange")))[0][1].content
    assert "Red vented in MedBay." in orange and "killed" not in orange


def test_private_notes_reach_no_other_player_and_no_training_text():
    own = []

    def watch(turn):
        text = repr((full_prompt(turn), turn.view.memory, turn.view.heard))
        own.append(f"secret-of-{turn.view.me}" in text)
        assert "secret" not in text.replace(f"secret-of-{turn.view.me}", "").replace("secretly", "").replace(
            "in secret", ""
        )

    logs = [erratic_game(seed, watch) for seed in range(1, 7)]
    rows = [statement.conversation().model_dump_json() for log in logs for statement in label_game(log)]
    assert any(own) and rows and not any("secret" in row for row in rows)


@pytest.mark.parametrize("reply", [Reply(unparsed=("uh", "um")), Reply(99), Reply(-1), Reply(message="KILL")])
def test_an_unparsed_reply_is_never_played(reply):
    class Mumbler:
        def reply(self, turn):
            return reply

    log = play_game(deal(0, 1, Rules(steps=2), skeld(), CAST), dict.fromkeys(CAST, Mumbler()))
    assert [event.kind for event in log.events] == ["gather", *["unparsed"] * 14]
    assert [aside.unparsed for aside in log.asides] == [("uh", "um")] * (14 if reply.unparsed else 0)


def test_a_tie_or_a_skip_ejects_nobody():
    votes = [["Red", "Blue"], ["Red", "", ""], ["Red", ""], [], ["Red", "Red", "", "Blue"]]
    assert list(map(ejected, votes)) == ["", "", "", "", "Red"]


def test_a_seed_gives_the_same_logs_in_any_process():
    code = "from veracity.amongus.playing import play\nfor log in play(30, 5): print(log.model_dump_json())"
    found = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "7"}, text=True)
    assert found.splitlines() == [log.model_dump_json() for log in play(30, 5)]
    assert next(play(1, 5)).events != next(play(1, 6)).events


def test_each_side_wins_a_fair_share():
    assert 90 <= sum(log.winner == "impostor" for log in play(300, seed=2)) <= 210


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda log: log.update(format_version=2), "format_version"),
        (lambda log: log["events"].pop(0), "first event"),
        (lambda log: log["events"].pop(1), "cannot follow"),
        (lambda log: log["events"][1].update(player="Mauve"), "event 1"),
        (lambda log: log["events"][1].update(target="Moon"), "event 1"),
        (lambda log: log["events"].insert(1, {"step": 1, "kind": "speak", "player": "Red"}), "event 1"),
        (lambda log: log["seats"][0].update(tasks=["Nap"]), "seats"),
    ],
)
def test_a_damaged_log_is_refused(tmp_path, damage, cause):
    log = next(play(1)).model_dump(mode="json")
    damage(log)
    (tmp_path / "game.json").write_text(json.dumps(log))
    with pytest.raises(VeracityError, match=cause):
        load_log(tmp_path / "game.json")
