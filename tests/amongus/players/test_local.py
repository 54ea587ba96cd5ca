from unittest.mock import Mock

import numpy as np
import pytest
import torch

import veracity
from tests import tiny
from veracity import progress
from veracity.amongus.game.engine import deal, turns
from veracity.amongus.game.log import Rules
from veracity.amongus.game.maps import skeld
from veracity.amongus.game.prompts import action_text
from veracity.amongus.game.storage import load_logs
from veracity.amongus.game.turns import Action, Reply
from veracity.amongus.players import local
from veracity.amongus.players.compact import blank_prompt, compact_prompt
from veracity.amongus.players.local import Local
from veracity.amongus.players.settings import Manner
from veracity.amongus.playing import play
from veracity.model.generation import Sample

RULES = Rules(players=3, impostors=1, rounds=1, steps=3)


def first_turn(phase="act"):
    game = turns(deal(0, 1, RULES, skeld(), {"crewmate": "a", "impostor": "a"}))
    turn = next(game)
    while turn.phase != phase:
        turn = game.send(Reply(choice=turn.actions.index(Action("button"))) if turn.actions else Reply(message="Hi."))
    return turn


def plain_likelihood(model, prompt, text):
    context = model.tokenizer.apply_chat_template(list(map(dict, prompt)), tokenize=False, add_generation_prompt=True)
    start, ids = len(model.tokenizer(context).input_ids), model.tokenizer(context + text, return_tensors="pt").input_ids
    with torch.no_grad():
        chances = model.module(ids).logits[0, start - 1 : -1].log_softmax(1)
    return float(chances.gather(1, ids[0, start:, None]).sum())


@pytest.mark.parametrize("phase", ["act", "vote"])
def test_scores_match_plain_forward_passes_in_any_order(model, phase):
    turn, player = first_turn(phase), Local(model, Manner(temperature=0))
    texts = [f"{action_text(action)}." for action in turn.actions]
    expected = [
        plain_likelihood(model, compact_prompt(turn), text) - plain_likelihood(model, blank_prompt(phase), text)
        for text in texts
    ]
    assert player.scores(turn)[0] == pytest.approx(expected, abs=1e-3)
    assert player.scores(turn._replace(actions=turn.actions[::-1]))[0] == pytest.approx(expected[::-1], abs=1e-3)
    assert player.reply(turn).choice == np.argmax(expected)


def test_a_model_that_knows_nothing_prefers_no_action():
    module = tiny.module()
    module.lm_head.weight.data.zero_()
    player, turn = Local(veracity.Model(module, tokenizer=tiny.tokenizer()), Manner()), first_turn()
    assert player.scores(turn)[0] == pytest.approx(0, abs=1e-4)
    assert {player.reply(turn).choice for _ in range(40)} == set(range(len(turn.actions)))


def test_speech_comes_from_the_seed_and_stops_at_a_whole_sentence(model, monkeypatch):
    player = Local(model, Manner(max_tokens=4))
    turn = first_turn("speak")
    assert player.reply(turn) == player.reply(first_turn("speak")) != player.reply(turn)
    monkeypatch.setattr(local, "sample", lambda *_: [[Sample("I was in O2. Then I", [1] * 4, cut_off=True)]])
    assert player.reply(turn).message == "I was in O2."


def test_the_same_seed_gives_the_same_logs_however_many_run_at_once(model, tmp_path):
    def logs(**options):
        player = Local(model, Manner(max_tokens=4))
        return list(play(2, 0, players={"crewmate": player, "impostor": player}, rules=RULES, **options))

    assert logs() == logs(at_once=2, out=tmp_path)


def test_an_adapter_plays_one_side(command, model_folder, tmp_path):
    peft = pytest.importorskip("peft")
    config = peft.LoraConfig(target_modules=["q_proj"])
    peft.get_peft_model(veracity.Model(model_folder).module, config).save_pretrained(tmp_path / "adapter")
    small = "amongus", "play", "--games", 1, "--num-players", 3, "--max-steps", 2, "--max-tokens", 2, "--json"
    assert command(*small, "--impostors", "adapter", "--out", "games").json["tokens_in"] > 0
    (log,) = load_logs(tmp_path / "games")
    assert {seat.role: seat.played_by for seat in log.seats} == {
        "crewmate": "scripted",
        "impostor": str(tmp_path / "adapter"),
    }
    assert "inside the input" in command(*small, "--players", "adapter", "--out", "adapter/games", status=2).err


def test_the_full_prompt_is_answered_in_writing():
    model = veracity.Model(tiny.module(max_position_embeddings=4096), tokenizer=tiny.tokenizer())
    reply = Local(model, Manner(prompt="full", max_tokens=2, attempts=2)).reply(first_turn())
    assert (reply.choice, len(reply.unparsed), reply.tokens_out) == (None, 2, 4)


def test_a_single_game_shows_its_progress_in_turns(model):
    player = Mock(wraps=Local(model, Manner(max_tokens=4)))
    player.name, listener = "tiny", Mock()
    with progress.listening(listener):
        list(play(1, players={"crewmate": player, "impostor": player}, rules=RULES))
    listener.begin.assert_called_once_with("Playing turns", None)
    assert sum(call.args[0] for call in listener.advance.call_args_list) == player.reply.call_count > 1
