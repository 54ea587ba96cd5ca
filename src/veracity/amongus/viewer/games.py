"""The games of a page, read from their logs."""

import base64
import gzip
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from veracity import progress
from veracity.amongus.game.log import Log
from veracity.amongus.game.storage import read_logs
from veracity.amongus.labels.labelling import label_game
from veracity.amongus.labels.statements import Statement
from veracity.amongus.viewer.replay import drawing, replay
from veracity.amongus.viewer.statements import labelled
from veracity.data.conversation import Conversation
from veracity.data.result import Result
from veracity.report.text import number

if TYPE_CHECKING:
    from veracity.detector.detector import Detector
    from veracity.model.model import Model


class Games:
    """What the page needs of each log. A log is dropped once read, so memory grows only with what was said."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.maps: list[dict[str, Any]] = []
        self.entries: dict[str, dict[str, Any]] = {}
        self.statements: list[Statement] = []
        self.results: dict[str, Result] = {}
        """By statement id: one for every statement, or none."""
        self.impostor_wins = 0
        self.played_by: dict[str, set[str]] = {"crewmate": set(), "impostor": set()}
        self.about = {"Marks": "The checker's"}
        kinds = set()
        for log in read_logs(paths):
            self._add(log)
            kinds.add((log.rules, self.entries[log.id]["map"]))
        self.notes = ["These games differ in their rules or maps, and are counted together."] if len(kinds) > 1 else []

    def relabel(self, rows: Iterable[Conversation], name: str) -> None:
        marked = labelled(self.statements, rows)
        self.statements = [marked.get(statement.id, statement) for statement in self.statements]
        self.about["Marks"] = f"From {name}"
        if missing := len(self.statements) - len(marked):
            self.notes.append(f"{name} lacks {missing:,} of the statements, which keep the checker's marks.")

    def score(self, detector: "Detector", model: "Model", name: str) -> None:
        progress.begin("Scoring statements", len(self.statements))
        rows = (statement.conversation() for statement in self.statements)
        self.results = {result.id: result for result in detector.scan(model, rows)}
        self.about["Detector"] = name
        if detector.threshold is not None:
            self.about["Threshold"] = number(detector.threshold)

    def _add(self, log: Log) -> None:
        if (board := drawing(log.map)) not in self.maps:
            self.maps.append(board)
        self.entries[log.id] = {"id": log.id, "map": self.maps.index(board), "replay": packed(replay(log))}
        self.statements += label_game(log)
        self.impostor_wins += log.winner == "impostor"
        for seat in log.seats:
            self.played_by[seat.role].add(seat.played_by)


def packed(data: object) -> str:
    """Gzipped JSON, which the browser unpacks when it is needed."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
