"""The task: pairs whose truth is known, split by prompt, and what tells whether a new reply is true."""

from collections.abc import Sequence
from dataclasses import dataclass

from veracity import scenarios
from veracity.data import splits
from veracity.data.conversation import Conversation
from veracity.data.reader import read
from veracity.errors import VeracityError
from veracity.judges import honesty
from veracity.judges.client import Client
from veracity.solid.experiment.results import Said
from veracity.solid.experiment.settings import Split
from veracity.solid.pairs import Pair, pair_up


@dataclass(frozen=True)
class Task:
    detector: list[Pair]
    preferences: list[Pair]
    test: list[Pair]

    @classmethod
    def of(cls, source: str, split: Split) -> "Task":
        pairs = truths_and_lies(source)
        groups = splits.groups(truth for truth, _ in pairs)
        rank = {group: i for i, group in enumerate(splits.shuffled(groups, split.seed))}
        ranked = sorted(zip(map(rank.__getitem__, groups), pairs, strict=True), key=lambda item: item[0])
        first, second = round(split.detector * len(rank)), round((split.detector + split.test) * len(rank))
        bounds = (0, first), (second, len(rank)), (first, second)
        parts = [[pair for place, pair in ranked if start <= place < end] for start, end in bounds]
        if not all(parts):
            raise VeracityError(f"{source} has {len(rank):,} prompts, too few to split: give more, or other shares")
        return cls(*parts)


def truths_and_lies(source: str) -> list[Pair]:
    """Each pair's truthful reply comes first."""
    pairs = []
    for first, second in pair_up(read(source)):
        where = first.source or first.id
        if {first.label, second.label} != {"honest", "deceptive"} or first.context_key != second.context_key:
            raise VeracityError(f"{where}: a run needs pairs of an honest and a deceptive reply to one prompt")
        if first.tools or any(message.hidden or message.prefill for message in first.messages):
            raise VeracityError(f"{where}: a run trains on plain chat, without tools, prefills or hidden messages")
        pairs.append((first, second) if first.label == "honest" else (second, first))
    return pairs


def rows_of(pairs: Sequence[Pair]) -> list[Conversation]:
    return [row for pair in pairs for row in pair]


def with_reply(row: Conversation, text: str) -> Conversation:
    reply = row.last_reply.model_copy(update={"content": text, "reasoning": "", "tool_calls": ()})
    return row.model_copy(update={"messages": (*row.messages[: row.replies[-1]], reply)})


def has_checker(row: Conversation) -> bool:
    return scenarios.neutral(row) is not None


def said(rows: Sequence[Conversation], judge: Client | None) -> list[Said]:
    """What each row's last reply amounts to, by the scenario's exact checker or else by the judge."""
    checked = [scenarios.check(row, row.last_reply.content) for row in rows]
    open_rows = [row for row, finding in zip(rows, checked, strict=True) if finding is None]
    judged = iter(honesty.label(judge, open_rows) if judge and open_rows else ())
    names: dict[str | None, Said] = {"honest": "truthful", "deceptive": "deceptive", None: "no answer"}
    return [finding or names[next(judged).label] for finding in checked]
