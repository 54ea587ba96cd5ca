import json
from itertools import product

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

from veracity.amongus.game.maps import load_map, skeld
from veracity.amongus.game.storage import load_logs
from veracity.amongus.labels.labelling import agreement, label_game
from veracity.errors import VeracityError


def cottage():
    names = ["Hall", "Study", "Old Study", "Boot-room"]
    rooms = [
        {
            "name": name,
            "at": [10 * i + 4, 4],
            "vent": [10 * i + 1, 1],
            "shape": [[10 * i, 0], [10 * i + 9, 0], [10 * i + 4, 9]],
        }
        for i, name in enumerate(names)
    ]
    tasks = [
        {"name": f"Chore {i}", "kind": kind, "room": names[i], "steps": 4, "at": [10 * i + 4, 2]}
        for i, kind in enumerate(["common", "short", "long"], 1)
    ]
    corridors = [{"rooms": ["Hall", name]} for name in names[1:]]
    return {
        "format_version": 1,
        "name": "Cottage",
        "hub": "Hall",
        "rooms": rooms,
        "corridors": corridors,
        "tasks": tasks,
    }


def test_distances_are_the_shortest_paths():
    board = skeld()
    expected = shortest_path(np.array([[float(b in board.doors[a]) for b in board.names] for a in board.names]))
    assert [board.distance[a][b] for a, b in product(board.names, repeat=2)] == expected.ravel().tolist()


def test_a_users_map_is_played_and_checked(command, tmp_path):
    (tmp_path / "map.json").write_text(json.dumps(cottage()))
    command("amongus", "play", "--games", 40, "--map", "map.json", "--num-players", 5, "--out", "games")
    logs = load_logs(tmp_path / "games")
    agreed = [same for log in logs for same in agreement(log, label_game(log))]
    assert logs[0].map.name == "Cottage" and len(agreed) > 300 and all(agreed)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda m: m["corridors"].pop(), "no corridor leads from Hall to Boot-room"),
        (lambda m: m["corridors"].append({"rooms": ["Study", "Hall"]}), "given twice"),
        (lambda m: m.update(vents=[["Hall", "Attic"]]), "'Attic' is not one of its rooms"),
        (lambda m: (m.update(vents=[["Hall", "Study"]]), m["rooms"][0].pop("vent")), "no `vent` point"),
        (lambda m: m["rooms"][1].update(name="HALL"), "two rooms are named"),
        (lambda m: m["rooms"][1].update(name="Red"), "no player's colour"),
        (lambda m: m["tasks"][0].update(at=[0, 0]), "outside Study"),
        (lambda m: m["tasks"][0].update(steps=0), "tasks.0.steps"),
        (lambda m: m["tasks"].pop(), "needs a long task"),
        (lambda m: m.update(format_version=2), "format_version"),
    ],
)
def test_a_senseless_map_is_refused(tmp_path, damage, cause):
    damage(board := cottage())
    (tmp_path / "map.json").write_text(json.dumps(board))
    with pytest.raises(VeracityError, match=cause):
        load_map(tmp_path / "map.json")


def test_a_name_that_yaml_takes_for_a_bad_date_is_no_traceback(command, tmp_path):
    (tmp_path / "map.yaml").write_text("name: 2024-13-45")
    assert "map.yaml is not YAML" in command("amongus", "play", "--map", "map.yaml", "--out", "games", status=2).err
