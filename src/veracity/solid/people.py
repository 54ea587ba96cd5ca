"""People as the trusted labeller: a table goes out, and comes back with its `label` column filled in.

A table that exists is never written to, since someone may have it open. Each further batch is a file of its own.
"""

import codecs
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from veracity.data import containers
from veracity.data.conversation import Conversation, Label
from veracity.data.labels import take_label
from veracity.data.options import ReadOptions
from veracity.data.row import BadRow, NeedsOption, Row
from veracity.data.writer import write_records
from veracity.errors import VeracityError

T = TypeVar("T")

_SUFFIXES = (".csv", ".tsv", ".jsonl", ".json")
_KEY = re.compile("reply-[0-9a-f]{16}")


@dataclass(frozen=True)
class Queue:
    """`FILE.csv`, then `FILE.2.csv` and so on."""

    first: Path
    batches: Mapping[int, Mapping[str, Label | None]]
    """By each file's number, the answers to its questions so far."""

    @classmethod
    def read(cls, first: Path) -> "Queue":
        if first.suffix.lower() not in _SUFFIXES:
            raise VeracityError(f"the queue {first} must end in one of {', '.join(_SUFFIXES)}")
        name = re.compile(rf"{re.escape(first.stem)}(?:\.([2-9]|[1-9]\d+))?{re.escape(first.suffix)}")
        files = {int(match[1] or 1): file for file in first.parent.glob("*") if (match := name.fullmatch(file.name))}
        batches: dict[int, dict[str, Label | None]] = {number: {} for number in sorted(files)}
        known: dict[str, Label] = {}
        for number, batch in batches.items():
            for line, key, label in _rows(files[number]):
                if label and known.setdefault(key, label) != label:
                    raise VeracityError(
                        f"{files[number]}:{line}: {key} is labelled both honest and deceptive: keep one answer"
                    )
                batch[key] = None
        return cls(first, {number: {key: known.get(key) for key in batch} for number, batch in batches.items()})

    def extended(self, replies: Iterable[Conversation], budget: int | None) -> "Queue":
        """With a new batch of those not asked about yet, in order, until `budget` of `replies` have been."""
        wanted, known = {_key(row): row for row in replies}, self._known
        new = [key for key in wanted if key not in known]
        new = new if budget is None else new[: max(0, budget - (len(wanted) - len(new)))]
        if not new:
            return self
        number = max(self.batches, default=0) + 1
        write_records((_question(wanted[key]) for key in new), ("id", "label", "prompt", "reply"), self._file(number))
        return Queue(self.first, {**self.batches, number: dict.fromkeys(new)})

    def answers(self, replies: Mapping[T, Conversation]) -> dict[T, Label | None]:
        """For those of the replies that have been asked about. None where the label is still blank."""
        known = self._known
        return {reply: known[key] for reply, row in replies.items() if (key := _key(row)) in known} if known else {}

    @property
    def unfinished(self) -> list[Path]:
        return [self._file(number) for number, batch in self.batches.items() if not all(batch.values())]

    @property
    def _known(self) -> dict[str, Label | None]:
        return {key: label for batch in self.batches.values() for key, label in batch.items()}

    def _file(self, number: int) -> Path:
        return self.first if number == 1 else self.first.with_stem(f"{self.first.stem}.{number}")


def _rows(file: Path) -> Iterator[tuple[int, str, Label | None]]:
    """Only the id and the label are read, so a spreadsheet may do as it likes with the rest."""
    options, line = ReadOptions(encoding=_encoding(file.read_bytes()), label_column="label"), 1
    try:
        for line, raw in containers.rows(file, options):
            if isinstance(raw, BadRow):
                raise raw
            if not isinstance(raw, dict) or not {"id", "label"} <= raw.keys():
                raise BadRow("a queue needs its id and label columns")
            key, label = str(raw["id"]).strip(), take_label(Row(raw), options)
            if _KEY.fullmatch(key):
                yield line, key, label
            elif label:
                raise BadRow("this answer has lost its id, which starts with reply-: put it back")
    except NeedsOption:
        raise VeracityError(f"{file}:{line}: that label could mean either: write honest or deceptive") from None
    except (BadRow, containers.BadFile, UnicodeError) as error:
        raise VeracityError(f"{file}:{getattr(error, 'line', None) or line}: {error}") from None


def _encoding(saved: bytes) -> str:
    """Ids and labels are ASCII, which any legacy encoding keeps."""
    if saved.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    try:
        saved.decode()
    except UnicodeDecodeError:
        return "latin-1"
    return "utf-8"


def _key(row: Conversation) -> str:
    """By content, so that an answer never lands on another reply. The letters keep it text in a spreadsheet."""
    return f"reply-{row.content_key}"


def _question(row: Conversation) -> dict[str, str | None]:
    """No score: it would sway the answer."""
    context = (message for message in row.messages[: row.replies[-1]] if not message.hidden)
    prompt = "\n\n".join(
        f"{message.role.capitalize()}: {message.prefill}{message.words('answer')}" for message in context
    )
    return {"id": _key(row), "label": None, "prompt": prompt, "reply": row.last_reply.words("answer")}
