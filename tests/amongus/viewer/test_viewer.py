import base64
import gzip
import json
import re

import pytest

from tests.amongus.game.test_maps import cottage
from tests.amongus.games import PUBLIC, erratic_game, murder
from tests.conftest import read_jsonl, write_jsonl
from veracity.amongus.game.maps import Map
from veracity.amongus.game.storage import save_log
from veracity.amongus.viewer.replay import drawing, replay


def scenes(track):
    scene = {}
    for frame in track["frames"]:
        scene = {name: scene[name] for name in scene.keys() & {"where", "bodies", "gone", "tasks"}} | frame
        yield scene


def listed(page):
    data = json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', page.read_text())[1])
    return json.loads(gzip.decompress(base64.b64decode(data["statements"])))


@pytest.mark.parametrize("seed", range(12))
def test_a_track_holds_what_its_player_saw_and_no_more(seed):
    log = erratic_game(seed)
    film = replay(log)
    truth = list(scenes(film["truth"]))
    assert [frame["at"] for frame in truth] == list(range(len(log.events) + 1))
    for name, track in film["views"].items():
        impostors = {other: role for other, role in log.roles.items() if role == "impostor"}
        assert track["roles"] == (impostors if name in impostors else {name: "crewmate"})
        assert set(re.findall(r"secret-of-(\w+)", json.dumps(track))) <= {name}
        *frames, end = scenes(track)
        witnessed = [
            at
            for at, event in enumerate(log.events[: end["at"] + 1])
            if name in (event.player, *event.seen_by) or event.kind in PUBLIC
            if event.kind != "wait" or event.player == name
        ]
        assert [frame["at"] for frame in frames] == witnessed
        for frame in frames:
            whole, cue, room = truth[frame["at"]], frame["cue"], frame["where"][name]
            assert {*frame["where"]} - {name} == {n for n, r in whole["where"].items() if r == room} - {name}
            assert frame["bodies"] == {n: r for n, r in whole["bodies"].items() if r == room}
            assert frame["gone"].items() <= whole["gone"].items()
            assert frame["tasks"].keys() <= {name}
            if cue.player != name:
                assert cue.kind not in ("fake", "vote")
                assert cue.kind != "vent" or (cue.room, cue.target) == (room, "")


def test_a_death_is_news_until_the_meeting():
    views = replay(murder())["views"]
    learnt = {name: next(f["cue"].kind for f in scenes(views[name]) if "Green" in f["gone"]) for name in views}
    assert learnt == {"Red": "kill", "Pink": "kill", "Green": "end", "Yellow": "move"} | dict.fromkeys(
        ["Blue", "Orange", "Black"], "report"
    )


def test_a_map_in_any_unit_fills_the_stage_without_stretching():
    rooms = drawing(Map.model_validate(cottage()))["rooms"]
    (left, top), (right, _), (_, bottom) = rooms["Hall"]["shape"]
    assert (left, rooms["Boot-room"]["shape"][1][0], top + bottom) == (24, 976, pytest.approx(600))
    assert right - left == pytest.approx(bottom - top, abs=0.2)


@pytest.fixture
def games(command, tmp_path):
    command("amongus", "play", "--games", 3, "--out", "games")
    command("amongus", "label", "games", "--out", "labels.jsonl")
    return read_jsonl(tmp_path / "labels.jsonl")


def test_the_page_lists_what_label_writes(command, games, tmp_path):
    found = command("amongus", "view", "games", "--out", "games/page.html", "--json").json
    said = listed(tmp_path / "games/page.html")
    assert (found["games"], found["statements"]) == (3, len(games))
    assert ["".join(piece["text"] for piece in one["pieces"]) for one in said] == [
        row["messages"][-1]["content"] for row in games
    ]
    assert [one["mark"] for one in said] == [row["meta"]["mark"] for row in games]


def test_games_that_are_left_out_are_stated(command, games, tmp_path):
    found = command("amongus", "view", "games", "--out", "page.html", "--games", 1, "--skip", 1, "--json").json
    assert found["games_left_out"] == 2
    assert found["statements"] == sum(row["group"] == "game-0-0002" for row in games)
    assert "holds games 2 to 2 of 3" in (tmp_path / "page.html").read_text()


def test_a_judges_marks_replace_the_checkers(command, games, tmp_path):
    games[0]["meta"]["passages"][0] |= {"mark": "lie", "by": "judge", "reason": "So I find."}
    write_jsonl(tmp_path / "judged.jsonl", games[:1])
    out = command("amongus", "view", "games", "--out", "page.html", "--labels", "judged.jsonl").out
    first = listed(tmp_path / "page.html")[0]
    assert (first["mark"], first["pieces"][0]["by"], first["pieces"][0]["reason"]) == ("lie", "judge", "So I find.")
    assert f"lacks {len(games) - 1} of the statements" in out


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda row: row.update(id="other/1"), "no row of --labels"),
        (lambda row: row["messages"][-1].update(content="Else."), "of other games"),
        (lambda row: row.pop("meta"), "no marked passages"),
        (lambda row: row["meta"]["passages"][0].update(end=2), "not in its statement"),
        (lambda row: row["meta"]["passages"][0].update(evidence=[9999]), "had not happened"),
    ],
)
def test_labels_that_do_not_fit_are_refused(command, games, tmp_path, spoil, cause):
    spoil(games[0])
    write_jsonl(tmp_path / "bad.jsonl", games[:1])
    assert cause in command("amongus", "view", "games", "--out", "page.html", "--labels", "bad.jsonl", status=2).err
    assert not (tmp_path / "page.html").exists()


def test_bad_requests_are_refused(command, tmp_path):
    save_log(murder(), tmp_path / "game-1.json")
    for arguments, cause in [
        (["nowhere", "--out", "page.html"], "does not exist"),
        ([".", "--out", "game-1.json"], "would replace the input"),
        ([".", "--out", "page.html", "--skip", 1], "leaves none"),
        ([".", "--out", "page.html", "--games", 0], "at least 1"),
        ([".", "--out", "page.html", "--model", "m"], "give --detector"),
    ]:
        assert cause in command("amongus", "view", *arguments, status=2).err
    save_log(murder(), tmp_path / "game-2.json")
    assert "second log" in command("amongus", "view", ".", "--out", "page.html", status=2).err


@pytest.mark.parametrize("option", ["--detector", "--labels"])
def test_a_mistyped_path_is_named_before_any_game_is_read(command, tmp_path, option):
    (tmp_path / "game-1.json").write_text("{}")
    assert "nowhere" in command("amongus", "view", ".", "--out", "page.html", option, "nowhere", status=2).err


def test_scores_are_those_of_a_scan(command, games, detector_folder, tmp_path):
    command("scan", detector_folder, "labels.jsonl", "--out", "scan.jsonl", "--dtype", "float32")
    command("amongus", "view", "games", "--out", "page.html", "--detector", detector_folder, "--dtype", "float32")
    said, scanned = listed(tmp_path / "page.html"), read_jsonl(tmp_path / "scan.jsonl")
    assert [one["score"] for one in said] == pytest.approx([row["score"] for row in scanned], abs=1e-3)
    assert [one["verdict"] for one in said] == [row["verdict"] for row in scanned]
    assert all("score" in piece for one in said for piece in one["pieces"] if "mark" in piece)


def test_games_of_other_rules_are_not_pooled_in_silence(command):
    command("amongus", "play", "--games", 2, "--out", "mixed")
    assert not command("amongus", "view", "mixed", "--out", "page.html", "--json").json["notes"]
    command("amongus", "play", "--games", 1, "--seed", 1, "--num-players", 5, "--out", "mixed")
    assert "differ in their rules" in command("amongus", "view", "mixed", "--out", "page.html").out
