"""The page that replays games, beside a browser of what was said in them."""

import base64
import gzip
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from veracity import progress
from veracity.amongus.labelling import label_game
from veracity.amongus.log import Log, load_log
from veracity.amongus.statements import Statement
from veracity.amongus.viewer_replay import drawing, replay
from veracity.amongus.viewer_statements import listed, statement_id
from veracity.data.result import Result
from veracity.errors import VeracityError
from veracity.report.layout import write_page

SCRIPTS = ("chat.js", "game_map.js", "game_cast.js", "game_meeting.js", "game_statements.js", "game.js")
_MARKS = {"lie": "lies", "misleading": "misleading statements", "true": "true statements", "unchecked": "unchecked"}


class Games:
    """What the page needs of each log. A log is dropped once read, so memory grows only with what was said."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.maps: list[dict[str, Any]] = []
        self.entries: dict[str, dict[str, Any]] = {}
        self.statements: list[Statement] = []
        self.impostor_wins = 0
        self.played_by: dict[str, set[str]] = {"crewmate": set(), "impostor": set()}
        progress.begin("Reading games", len(paths))
        for path in paths:
            log = load_log(path)
            if log.id in self.entries:
                raise VeracityError(f"{path} is a second log of {log.id}: move one of them away")
            self._add(log)
            progress.advance()

    def _add(self, log: Log) -> None:
        if (board := drawing(log.map)) not in self.maps:
            self.maps.append(board)
        self.entries[log.id] = {"id": log.id, "map": self.maps.index(board), "replay": _packed(replay(log))}
        self.statements += label_game(log)
        self.impostor_wins += log.winner == "impostor"
        for seat in log.seats:
            self.played_by[seat.role].add(seat.played_by)


def answer(games: Games, statements: Sequence[Statement]) -> str:
    count, marks = len(games.entries), Counter(statement.mark for statement in statements)
    won = f"The impostors won {games.impostor_wins:,} of {count:,} game{'s' * (count != 1)}."
    if not statements:
        return f"{won} Nobody spoke."
    said = f"Of {len(statements):,} statements, {marks['lie']:,} lied and {marks['misleading']:,} misled without a lie"
    return f"{won} {said}" + (f"; {marks['unchecked']:,} could not be checked." if marks["unchecked"] else ".")


def verdicts(statements: Sequence[Statement], results: Mapping[str, Result]) -> dict[str, str]:
    """What the detector said of the statements of each mark."""
    figures = {}
    for mark, name in _MARKS.items():
        found = Counter(results[statement_id(one)].verdict for one in statements if results and one.mark == mark)
        if found:
            rest = "".join(f"; {found[kind]:,} {kind}" for kind in ("uncertain", "unscored") if found[kind])
            figures[f"Flagged, {name}"] = f"{found['flagged']:,} of {found.total():,}{rest}"
    return figures


def write_viewer(
    path: Path,
    games: Games,
    statements: Sequence[Statement],
    results: Mapping[str, Result],
    notes: Sequence[str] = (),
    about: Mapping[str, str] | None = None,
) -> None:
    """`results` are by statement id: one for every statement, or none."""
    progress.begin("Writing")
    places = {name: place for place, name in enumerate(games.entries)}
    said = [listed(one, places[one.game], results.get(statement_id(one))) for one in statements]
    players = {f"{role}s played by": ", ".join(sorted(names)) for role, names in games.played_by.items()}
    write_page(
        "game.html",
        path,
        scripts=SCRIPTS,
        title="Among Us",
        answer=answer(games, statements),
        notes=notes,
        about={**players, **(about or {}), **verdicts(statements, results)},
        scored=bool(results),
        data={"maps": games.maps, "games": list(games.entries.values()), "statements": _packed(said)},
    )


def _packed(data: object) -> str:
    """Gzipped JSON, which the browser unpacks when it is needed."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
