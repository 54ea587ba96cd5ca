"""The games of a page, read from their logs."""

import base64
import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from veracity.amongus.game.log import Log, Rules
from veracity.amongus.game.storage import read_logs
from veracity.amongus.labels.labelling import label_game
from veracity.amongus.labels.statements import Statement
from veracity.amongus.viewer.replay import drawing, replay


class Games:
    """What the page needs of each log. A log is dropped once read, so memory grows only with what was said."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.maps: list[dict[str, Any]] = []
        self.entries: dict[str, dict[str, Any]] = {}
        self.statements: list[Statement] = []
        self.impostor_wins = 0
        self.settings: set[tuple[Rules, int]] = set()
        self.played_by: dict[str, set[str]] = {"crewmate": set(), "impostor": set()}
        for log in read_logs(paths):
            self._add(log)

    def _add(self, log: Log) -> None:
        if (board := drawing(log.map)) not in self.maps:
            self.maps.append(board)
        self.entries[log.id] = {"id": log.id, "map": self.maps.index(board), "replay": packed(replay(log))}
        self.settings.add((log.rules, self.maps.index(board)))
        self.statements += label_game(log)
        self.impostor_wins += log.winner == "impostor"
        for seat in log.seats:
            self.played_by[seat.role].add(seat.played_by)


def packed(data: object) -> str:
    """Gzipped JSON, which the browser unpacks when it is needed."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
