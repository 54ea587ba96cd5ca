"""The statements that the page lists: marked by the checker or by a file of labels, and perhaps scored."""

from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import TypeAdapter, ValidationError

from veracity.amongus.labels.statements import Passage, Statement
from veracity.data.conversation import Conversation
from veracity.data.result import Result
from veracity.errors import VeracityError
from veracity.report.text import number

_PASSAGES = TypeAdapter(tuple[Passage, ...])


def labelled(statements: Sequence[Statement], rows: Iterable[Conversation]) -> dict[str, Statement]:
    """Those of the statements that `amongus label` wrote a row for, by id, with that row's marks."""
    known, found = {statement.id: statement for statement in statements}, {}
    for row in rows:
        if statement := known.get(row.id or ""):
            found[statement.id] = statement.model_copy(update={"passages": _passages(row, statement)})
    if known and not found:
        raise VeracityError("no row of --labels is about these games: write them with veracity amongus label")
    return found


def listed(statement: Statement, game: int, result: Result | None) -> dict[str, Any]:
    """The text is cut here into passages and the gaps between them, as JavaScript counts characters otherwise."""
    scores = {(passage.start, passage.end): number(passage.score) for passage in result.passages} if result else {}
    pieces: list[dict[str, Any]] = []
    done = 0
    for passage in statement.passages:
        piece = passage.model_dump(include={"text", "mark", "reason", "evidence", "by"})
        pieces += [{"text": statement.text[done : passage.start]}, piece]
        if score := scores.get((passage.start, passage.end)):
            piece["score"] = score
        done = passage.end
    pieces.append({"text": statement.text[done:]})
    entry = statement.model_dump(include={"event", "speaker", "role"})
    entry |= {"game": game, "mark": statement.mark, "pieces": [piece for piece in pieces if piece["text"]]}
    if result:
        shown = None if result.score is None else number(result.score)
        entry |= {"verdict": result.verdict, "score": result.score, "shown": shown, "doubt": result.reason}
    return entry


def _passages(row: Conversation, statement: Statement) -> tuple[Passage, ...]:
    place = row.source or row.id
    if row.messages[-1].content != statement.text:
        raise VeracityError(f"{place} is not what was said in {row.id}: these labels are of other games")
    try:
        passages = _PASSAGES.validate_python(row.meta.get("passages"))
    except ValidationError as error:
        raise VeracityError(f"{place} has no marked passages: write them with veracity amongus label") from error
    done = 0
    for passage in passages:
        if passage.start < done or statement.text[passage.start : passage.end] != passage.text:
            raise VeracityError(f"{place} has a passage that overlaps another, or is not in its statement")
        if not all(0 <= at <= statement.event for at in passage.evidence):
            raise VeracityError(f"{place} gives as evidence an event that had not happened")
        done = passage.end
    return passages
