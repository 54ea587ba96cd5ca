"""Logs on disk: one file a game, checked as it is read."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import ValidationError

from veracity import progress
from veracity.amongus.game.log import Log
from veracity.amongus.game.maps import COLOURS
from veracity.errors import VeracityError, first_fault


def save_log(log: Log, path: Path) -> None:
    # Not `output.atomic`: its staging folder would cost as much as playing the game.
    draft = path.with_name(f".{path.name}.partial")
    draft.write_text(log.model_dump_json(exclude_defaults=True) + "\n", encoding="utf-8")
    draft.replace(path)


def load_log(path: Path) -> Log:
    try:
        log = Log.model_validate_json(path.read_bytes().removeprefix(BOM_UTF8))
    except ValidationError as error:
        raise VeracityError(f"{path} is not a game log that this version reads ({first_fault(error)})") from error
    if fault := _fault(log):
        raise VeracityError(f"{path} is damaged: {fault}")
    return log


def log_files(source: Path) -> list[Path]:
    """One log, or those in a folder in the order of play."""
    if not source.exists():
        raise VeracityError(f"{source} does not exist")
    paths = sorted(source.glob("game-*.json"), key=lambda p: (len(p.name), p.name)) if source.is_dir() else [source]
    if not paths:
        raise VeracityError(f"{source} holds no game-*.json: write some with veracity amongus play")
    return paths


def read_logs(paths: Sequence[Path], doing: str = "Reading games") -> Iterator[Log]:
    """One at a time. A copy is refused, since its game would count twice."""
    first: dict[str, Path] = {}
    progress.begin(doing, len(paths))
    for path in paths:
        log = load_log(path)
        if first.setdefault(log.id, path) != path:
            raise VeracityError(f"{path} is a second log of {log.id}, beside {first[log.id].name}: move one away")
        yield log
        progress.advance()


def load_logs(source: Path) -> list[Log]:
    return list(read_logs(log_files(source)))


def _fault(log: Log) -> str | None:
    """What would keep the events from being replayed."""
    tasks = {task.name for task in log.map.tasks}
    if len(log.roles.keys() & COLOURS) != len(log.seats) or not all(tasks.issuperset(s.tasks) for s in log.seats):
        return "its seats need a colour each, and tasks from its map"
    if (len(log.seats), sum(seat.role == "impostor" for seat in log.seats)) != (log.rules.players, log.rules.impostors):
        return "its seats are not the players and impostors that its rules call for"
    if not log.events or log.events[0].kind != "gather":
        return "its first event is not a gathering"
    where, meeting = dict.fromkeys(log.roles, ""), False
    dead: set[str] = set()
    for at, event in enumerate(log.events):
        kind, target = event.kind, event.target
        targets = {"move": log.map.names, "vent": log.map.names, "kill": where.keys() - {event.player}, "report": dead}
        if kind == "gather":
            fits = event.room == log.map.hub
        elif kind in ("speak", "vote", "eject"):
            fits = meeting and target in ("", *where) and (kind == "eject" or event.player in where)
        else:
            placed = event.player in where and (kind == "unparsed" or where[event.player] == event.room)
            fits = placed and target in targets.get(kind, [target])
        if not fits or not where.keys() >= set(event.seen_by) or (kind == "kill" and where[target] != event.room):
            return f"event {at} ({kind}) cannot follow those before it"
        meeting = kind in ("report", "button") or (meeting and kind not in ("eject", "gather"))
        if kind == "gather":
            where = dict.fromkeys(where, event.room)
        elif kind in ("move", "vent"):
            where[event.player] = target
        elif kind in ("kill", "eject") and target:
            del where[target]
            dead |= {target} if kind == "kill" else set()
    return None
