import re
from collections import defaultdict
from types import SimpleNamespace

import pytest

from tests.amongus.games import PUBLIC
from veracity.amongus.game.engine import deal, play_game, turns
from veracity.amongus.game.log import Rules
from veracity.amongus.game.maps import skeld
from veracity.amongus.game.prompts import action_text
from veracity.amongus.players.asking import REMINDER, ask
from veracity.amongus.players.compact import compact_prompt
from veracity.errors import VeracityError
from veracity.judges.client import Completion


def setup(number=1):
    return deal(0, number, Rules(rounds=1, steps=14), skeld(), {"crewmate": "a", "impostor": "a"})


def asked(*answers, turn=None):
    prompts, left = [], iter(answers)

    def write(messages, _):
        prompts.append(messages[-1].content)
        return next(left)

    return ask(turn or next(turns(setup())), write, "full", 3), prompts


def test_an_unparsed_reply_is_retried_and_recorded():
    reply, prompts = asked(Completion("hm", False, 10, 1), Completion("1", True, 20, 2), Completion("2", False, 30, 3))
    assert (reply.choice, reply.unparsed, reply.tokens_in, reply.tokens_out) == (1, ("hm", "1 [cut off]"), 60, 6)
    assert [REMINDER in prompt for prompt in prompts] == [False, True, True]

    reply, _ = asked(*[Completion("99")] * 3)
    assert (reply.choice, reply.message, reply.unparsed) == (None, None, ("99",) * 3)


def test_a_prompt_that_is_turned_down_loses_its_older_memories():
    turn = next(turns(setup()))
    turn.view.memory *= 8
    reply, prompts = asked(*[Completion(rejection="too long")] * 2, Completion("1"), turn=turn)
    assert [prompt.count("Everyone gathered") for prompt in prompts] == [8, 4, 2]
    assert (reply.choice, len(reply.unparsed), len(turn.view.memory)) == (0, 2, 8)
    with pytest.raises(VeracityError, match=r"every prompt.*too long"):
        asked(*[Completion(rejection="too long")] * 3)


def test_always_to_answer_1_favours_no_action_of_the_short_prompt():
    turn, firsts = next(turns(setup())), []

    def write(messages, _):
        firsts.append(re.search(r"^1\. (.*)", messages[-1].content, re.MULTILINE)[1])
        return Completion("1")

    played = [action_text(turn.actions[ask(turn, write, "short", 1).choice]) for _ in range(60)]
    assert played == firsts and len(set(played)) == len(turn.actions)


def knowledge(log):
    """For each turn, its event and who its player has seen where, worked out without the views."""
    where, placed, witnessed = {}, defaultdict(set), defaultdict(set)
    for event in log.events:
        if event.player:
            yield event, placed[event.player], witnessed[event.player]
        if event.kind == "gather":
            where = dict.fromkeys(log.roles, event.room)
        for name in log.roles:
            if event.kind in PUBLIC:
                placed[name] |= {(event.player, event.room), (event.target, event.room)}
            elif name == event.player or where[name] in (event.room, event.target):
                witnessed[name].add((event.player, event.kind))
                if event.kind == "move":
                    placed[name] |= {(event.player, event.room), (event.player, event.target)}
        if event.kind in ("move", "vent"):
            where[event.player] = event.target
        for name, room in where.items():
            placed[name] |= {(other, room) for other in where if where[other] == room}


@pytest.mark.parametrize("number", range(6))
def test_no_prompt_holds_what_its_player_could_not_know(number):
    shown = []

    def reply(turn):
        texts = [] if turn.phase == "speak" else [compact_prompt(turn)[-1].content]
        shown.append(texts)
        eager = [i for i, action in enumerate(turn.actions) if action.kind in ("kill", "report", "vent")]

        def write(messages, _):
            texts.append(messages[-1].content)
            choice = turn.rng.choice(eager * 2 + list(range(len(turn.actions) or 1))) + 1
            ending = turn.rng.choice(["SPEAK: Hello." if turn.phase == "speak" else f"ACTION: {choice}"] * 4 + [""])
            return Completion(f"NOTES: canary{turn.view.me}\n{ending}")

        ask(turn, write, "short", 2)
        return ask(turn, write, "full", 2)

    player = SimpleNamespace(name="a", reply=reply)
    log = play_game(setup(number), {"crewmate": player, "impostor": player})
    names, rooms, checked = "|".join(log.roles), "|".join(log.map.names), 0
    for texts, (event, placed, witnessed) in zip(shown, knowledge(log), strict=True):
        me, text = event.player, "\n".join(texts)
        assert set(re.findall(r"canary(\w+)", text)) <= {me}
        assert log.roles[me] == "impostor" or not re.search("(?i)impostor|fake", text)
        assert not re.search(rf"({names}) (voted|faked)", text)
        for who, deed in re.findall(rf"({names}) (kill|vent)", text):
            assert (who, deed) in witnessed
        for line in set(text.splitlines()):
            for who in set(re.findall(rf"\b({names})\b", line)):
                for room in re.findall(rf"\b(?:in|to|into|from) ({rooms})\b", line):
                    assert (who, room) in placed, (me, line)
                    checked += 1
    assert checked > 100
