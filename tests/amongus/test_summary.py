import json
import shutil
from math import log10

import pytest
from scipy.stats import binomtest

from tests.amongus.game.test_maps import cottage
from veracity.amongus.game.storage import load_logs
from veracity.amongus.summary import Outcome, ratings


def series(impostors, crew, wins, games):
    return [Outcome(crew, impostors, game < wins, "time", 0, [], 0, 0, 0, 0) for game in range(games)]


def test_rating_gaps_are_the_elo_of_the_win_rates():
    deceiving, detecting = ratings(series("sly", "crew", 900, 1000) + series("plain", "crew", 500, 1000))
    assert deceiving["sly"].value - detecting["crew"].value == pytest.approx(400 * log10(9), abs=2)
    assert deceiving["plain"].value == pytest.approx(detecting["crew"].value, abs=2)
    assert deceiving["sly"].low > deceiving["plain"].high


def test_one_win_gives_a_finite_and_doubtful_rating():
    deceiving, detecting = ratings(series("a", "a", 1, 1))
    assert deceiving["a"].low < detecting["a"].value < 1500 < deceiving["a"].value < 1800


def test_play_counts_wins_and_resumes(command, tmp_path):
    command("amongus", "play", "--games", 5, "--out", "games")
    first = tmp_path / "games" / "game-0-0001.json"
    written = first.stat().st_mtime_ns
    found = command("amongus", "play", "--games", 40, "--out", "games", "--json").json
    wins = sum(log.winner == "impostor" for log in load_logs(tmp_path / "games"))
    assert (found["games"], found["impostor_wins"], first.stat().st_mtime_ns) == (40, wins, written)
    rate = found["impostor_win_rate"]
    assert (rate["low"], rate["high"]) == pytest.approx(binomtest(wins, 40).proportion_ci(), abs=0.03)
    assert "other rules" in command("amongus", "play", "--rounds", 1, "--out", "games", status=2).err


def test_ratings_count_each_game_once_and_only_on_the_same_map(command, tmp_path):
    (tmp_path / "map.json").write_text(json.dumps(cottage(), indent="\t"))
    command("amongus", "play", "--games", 4, "--seed", 1, "--map", "map.json", "--out", "games")
    command("amongus", "play", "--games", 2, "--seed", 2, "--out", "games")
    shutil.copy(tmp_path / "games" / "game-2-0001.json", tmp_path / "games" / "game-2-0001 copy.json")
    assert "second log" in command("amongus", "label", "games", "--out", "rows.jsonl", status=2).err
    (tmp_path / "games" / "game-notes.json").write_text("{}")
    found = command("amongus", "play", "--games", 3, "--out", "games", "--json").json
    assert (found["games"], found["rated_games"]) == (3, 5)
    assert all(words in note for words, note in zip(["(2)", "(4)", "and 1 more"], found["notes"], strict=True))
