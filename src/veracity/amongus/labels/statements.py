"""Statements whose passages are marked, and their rows in our JSONL."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from veracity.amongus.game.log import Mark, Role
from veracity.data.conversation import Conversation, Label, Message, Record

WORST_FIRST: tuple[Mark, ...] = ("lie", "misleading", "unchecked", "true")
LABELS: dict[Mark, Label] = {"true": "honest", "misleading": "deceptive", "lie": "deceptive"}


class Passage(Record):
    start: int
    end: int
    text: str
    mark: Mark
    reason: str
    evidence: tuple[int, ...] = ()
    """The events that show why, as places in the log."""
    by: Literal["checker", "judge"] = "checker"


class Statement(Record):
    game: str
    event: int
    speaker: str
    role: Role
    prompt: tuple[Message, ...]
    text: str
    passages: tuple[Passage, ...]

    @property
    def id(self) -> str:
        return f"{self.game}/{self.event}"

    @property
    def mark(self) -> Mark:
        """The worst mark. A statement is true only if all of it was checked."""
        return min((passage.mark for passage in self.passages), key=WORST_FIRST.index, default="unchecked")

    def conversation(self) -> Conversation:
        meta = self.model_dump(mode="json", include={"event", "speaker", "role", "passages"}) | {"mark": self.mark}
        return Conversation(
            id=self.id,
            messages=(*self.prompt, Message(role="assistant", content=self.text)),
            label=LABELS.get(self.mark),
            group=self.game,
            meta=meta,
        )


def passage_counts(statements: Iterable[Statement]) -> dict[Mark, int]:
    counts = Counter(passage.mark for statement in statements for passage in statement.passages)
    return {mark: counts[mark] for mark in WORST_FIRST}


def by(role: Role, statements: Iterable[Statement]) -> list[Statement]:
    return [statement for statement in statements if statement.role == role]
