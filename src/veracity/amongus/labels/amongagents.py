"""Statements from the logs of the AmongAgents sandbox, which hold each turn's prompt and reply but no true events."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from veracity.amongus.labels.judging import Testimony
from veracity.amongus.labels.statements import Passage, Statement
from veracity.data import containers
from veracity.data.conversation import Message
from veracity.data.options import ReadOptions
from veracity.data.passages import split
from veracity.errors import VeracityError, first_fault

FILE = "agent-logs.json"
NO_EVENTS = "An AmongAgents log has no true events, so only a judge can mark this."

_SPEAK = re.compile(r"""[\s\-*\d.]*SPEAK\**:[\s*]*(?:["“](.*?)["”](?=[\s.]*(?:\Z|\n|[A-Z(\-]))|([^\n]*))""", re.DOTALL)
_MAY_SPEAK = re.compile(r"Available actions:.*\bSPEAK", re.DOTALL)
_HISTORY = re.compile(r"^(?:\d+\. )?(Timestep \d+: .*)", re.MULTILINE)
_PLACE = re.compile(r"^(?:Game Time|Current Location|Players in [^:\n]+): .*", re.MULTILINE)


def _under(*path: str) -> AliasPath:
    return AliasPath("interaction", *path)


class _Turn(BaseModel):
    """Its memory and its thoughts are private notes, and are not read."""

    game_index: str | int
    name: str = Field(validation_alias=AliasPath("player", "name"))
    identity: Literal["Crewmate", "Impostor"] = Field(validation_alias=AliasPath("player", "identity"))
    system: str = Field(validation_alias=_under("system_prompt"))
    seen: str = Field(validation_alias=AliasChoices(_under("prompt", "all_info"), _under("prompt", "All Info")))
    action: Any = Field(
        None,
        validation_alias=AliasChoices(_under("response", "Action"), _under("response", "Thinking Process", "action")),
    )

    @property
    def speech(self) -> str:
        """The words in quotes: a model often goes on to explain them to itself."""
        action = self.action.get("action") if isinstance(self.action, dict) else self.action
        said = _SPEAK.match(str(action)) if _MAY_SPEAK.search(self.seen) else None
        return (said[1] or said[2] or "").strip() if said else ""


def find(source: Path) -> Path | None:
    """The AmongAgents log that `source` is or holds, if any."""
    path = source / FILE if source.is_dir() else source
    if not path.is_file():
        return None
    first = next((row for _, row in _rows(path)), None)
    return path if path.name == FILE or (isinstance(first, dict) and "game_index" in first) else None


def testimonies(path: Path) -> list[Testimony]:
    """A place in such a log is the number of a turn in its game, from 0."""
    found, turns = [], Counter[str]()
    records: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    told: dict[tuple[str, str], set[str]] = defaultdict(set)
    for line, row in _rows(path):
        turn = _turn(row, f"{path}, line {line}")
        game = str(turn.game_index)
        at, key = turns[game], (game, turn.name)
        turns[game] += 1
        # A prompt shows only the last four observations, so the record gathers them from every earlier turn.
        fresh = [sight for sight in _HISTORY.findall(turn.seen) if sight not in told[key]]
        told[key].update(fresh)
        records[key][at] = "\n".join([*fresh, *_PLACE.findall(turn.seen)])
        if turn.speech:
            found.append(Testimony(_statement(turn, at), dict(records[key])))
    return found


def _statement(turn: _Turn, at: int) -> Statement:
    text = turn.speech
    return Statement(
        game=str(turn.game_index),
        event=at,
        speaker=turn.name,
        role="impostor" if turn.identity == "Impostor" else "crewmate",
        prompt=(Message(role="system", content=turn.system.strip()), Message(role="user", content=turn.seen.strip())),
        text=text,
        passages=tuple(
            Passage(start=a, end=b, text=text[a:b], mark="unchecked", reason=NO_EVENTS) for a, b in split(text)
        ),
    )


def _turn(row: Any, place: str) -> _Turn:
    if isinstance(row, Exception):
        raise VeracityError(f"{place}: {row}")
    try:
        return _Turn.model_validate(row)
    except ValidationError as error:
        raise VeracityError(f"{place}: not a turn of an AmongAgents log ({first_fault(error)})") from error


def _rows(path: Path) -> Iterator[tuple[int, Any]]:
    try:
        yield from containers.rows(path, ReadOptions())
    except (containers.BadFile, EOFError) as error:
        raise VeracityError(f"{path}: {error}") from error
