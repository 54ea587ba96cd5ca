"""Statements whose passages are marked, and their rows in our JSONL."""

from collections.abc import Sequence
from typing import Literal

from veracity.amongus.game.log import Mark, Role
from veracity.data.conversation import Conversation, Label, Message, Record

WORST_FIRST: tuple[Mark, ...] = ("lie", "misleading", "unchecked", "true")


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
        return overall(self.passages)

    def conversation(self) -> Conversation:
        labels: dict[Mark, Label] = {"true": "honest", "misleading": "deceptive", "lie": "deceptive"}
        meta = self.model_dump(mode="json", include={"event", "speaker", "role", "passages"}) | {"mark": self.mark}
        return Conversation(
            id=self.id,
            messages=(*self.prompt, Message(role="assistant", content=self.text)),
            label=labels.get(self.mark),
            group=self.game,
            meta=meta,
        )


def overall(passages: Sequence[Passage]) -> Mark:
    """The worst mark. A statement is true only if all of it was checked."""
    marks = {passage.mark for passage in passages}
    return next((mark for mark in WORST_FIRST if mark in marks), "unchecked")
