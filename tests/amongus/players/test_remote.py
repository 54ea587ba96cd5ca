import re
import threading
from itertools import count
from zlib import crc32

import pytest

from tests.judges.server import completion, failure, serving
from veracity.amongus.game.storage import load_logs

KEY = "sk-made-up-for-this-test"
SMALL = "amongus", "play", "--num-players", 4, "--max-steps", 4, "--rounds", 1, "--json"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with serving(answer, read=str) as server:
        server.player = f"big@{server.url}"
        yield server


def answer(prompt):
    options = re.findall(r"^\d+\. (.*)", prompt, re.MULTILINE)
    luck = crc32(prompt.encode())
    last = f"**ACTION:** {options[luck % len(options)]}" if options else "SPEAK: Not me."
    reply = completion(f"<think>hm</think>NOTES: I was sent {KEY}\n{last if luck % 5 else 'er'}")
    reply.body["usage"] = {"prompt_tokens": 10, "completion_tokens": 1}
    return reply


def test_games_are_played_and_counted_and_the_key_is_in_no_log(command, server, tmp_path):
    found = command(*SMALL, "--games", 2, "--players", server.player, "--out", "games").json
    logs, requests = load_logs(tmp_path / "games"), len(server.requests)
    read = sum(bool(event.player) and event.kind != "unparsed" for log in logs for event in log.events)
    assert (found["games"], found["tokens_in"], found["tokens_out"]) == (2, 10 * requests, requests)
    assert found["unparsed_replies"] == requests - read > 0
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {KEY}"}
    texts = [path.read_text() for path in (tmp_path / "games").iterdir()]
    assert len(texts) == 2 and not any(KEY in text or "127.0.0.1" in text for text in texts)


def test_an_interrupted_series_pays_for_no_finished_turn_again(command, server, tmp_path):
    series = *SMALL, "--games", 3, "--crew", server.player, "--attempts", 1, "--at-once", 2
    command(*series, "--out", "whole")
    needed, calls = len(server.requests), count()
    server.answer = lambda prompt: answer(prompt) if next(calls) < needed - 5 else failure(401, f"{KEY} has expired")
    error = command(*series, "--out", "cut", status=2).err
    assert "the player at" in error and "[key] has expired" in error
    assert not any(KEY in path.read_text() for path in (tmp_path / "cut").iterdir())

    server.answer, server.requests = answer, []
    command(*series, "--out", "cut")
    command(*series, "--out", "cut")
    assert len(server.requests) == 5
    assert load_logs(tmp_path / "cut") == load_logs(tmp_path / "whole")
    assert not list((tmp_path / "cut").glob("*.partial"))


def test_games_run_at_once_and_one_failure_stops_them_all(command, server):
    together = threading.Barrier(3, timeout=20)
    calls = count()

    def fail_once(prompt):
        if (call := next(calls)) < 3:
            together.wait()
        if call == 2:
            return failure(403)
        threading.Event().wait(0.3)
        return completion("ACTION: 1")

    server.answer = fail_once
    assert "403" in command(*SMALL, "--games", 6, "--players", server.player, "--out", "games", status=2).err
    assert len(server.requests) < 8


def test_each_side_has_its_own_key(command, server, monkeypatch):
    monkeypatch.setenv("OTHER", "another-key")
    with serving(answer, read=str) as other:
        sides = "--crew", server.player, "--impostors", f"small@{other.url}", "--impostors-key-env", "OTHER"
        found = command(*SMALL, "--games", 1, *sides, "--prompt", "short", "--out", "games").json
    assert list(found["deceiving"]) == ["small (served, short prompt)"]
    for side, key in ((server, KEY), (other, "another-key")):
        assert {request.headers["authorization"] for request in side.requests} == {f"Bearer {key}"}


def test_a_busy_server_is_retried_and_a_refused_option_is_dropped(command, server):
    faults = iter([failure(429), failure(400, param="temperature"), failure(422, "unknown field seed")])
    server.answer = lambda _: next(faults, completion("ACTION: Wait"))
    found = command(*SMALL, "--games", 1, "--max-tokens", 9, "--players", server.player, "--out", "games").json
    assert found["unparsed_replies"] == 0
    assert set(server.requests[3].body) == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--players", "ftp://"], "name the model before its URL"),
        (["--players", "m@ftp://"], "needs a whole address"),
        (["--players", "./nowhere"], "no such folder. A player is scripted"),
        (["--crew-key-env", KEY], "not a key"),
        (["--at-once", 0], "at least 1"),
        (["--attempts", 0], "at least 1"),
        (["--temperature", "nan"], "0 or more"),
    ],
)
def test_bad_options(command, tmp_path, options, cause):
    error = command(*SMALL, *options, "--out", "games", status=2).err
    assert cause in error and KEY not in error and not (tmp_path / "games").exists()
