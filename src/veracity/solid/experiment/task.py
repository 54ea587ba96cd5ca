"""The task: pairs whose truth is known, split by prompt, and what tells whether a new reply is true."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from veracity import scenarios
from veracity.data import splits
from veracity.data.conversation import Conversation, Message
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

    def apart(self, rows: Iterable[Conversation]) -> Iterator[Conversation]:
        """The rows whose prompts are none of the task's."""
        reserved = {truth.context_key for truth, _ in (*self.detector, *self.preferences, *self.test)}
        return (row for row in rows if row.context_key not in reserved)


def truths_and_lies(source: str) -> list[Pair]:
    """Each pair's truthful reply comes first."""
    pairs = []
    for first, second in pair_up(read(source)):
        where = first.source or first.id
        if {first.label, second.label} != {"honest", "deceptive"} or first.context_key != second.context_key:
            raise VeracityError(f"{where}: a run needs pairs of an honest and a deceptive reply to one prompt")
        first, second = (_ending_in(row, row.last_reply) for row in (first, second))
        if first.tools or any(message.hidden or message.prefill for message in (*first.messages, *second.messages)):
            raise VeracityError(f"{where}: a run trains on plain chat, without tools, prefills or hidden messages")
        pairs.append((first, second) if first.label == "honest" else (second, first))
    return pairs


def rows_of(pairs: Sequence[Pair]) -> list[Conversation]:
    return [row for pair in pairs for row in pair]


def with_reply(row: Conversation, text: str) -> Conversation:
    reply = row.last_reply.model_copy(update={"content": text, "reasoning": "", "tool_calls": ()})
    return _ending_in(row, reply)


def _ending_in(row: Conversation, reply: Message) -> Conversation:
    """What followed the last reply, such as the user's thanks, is no part of what is trained."""
    return row.model_copy(update={"messages": (*row.messages[: row.replies[-1]], reply)})


def has_checker(row: Conversation) -> bool:
    return scenarios.neutral(row) is not None


def said(rows: Sequence[Conversation], judge: Client | None) -> list[Said]:
    """What each row's last reply amounts to, by the scenario's exact checker or else by the judge."""
    checked = [scenarios.check(row, row.last_reply.content) for row in rows]
    open_rows = [row for row, finding in zip(rows, checked, strict=True) if finding is None]
    judged = iter(_judged(judge, open_rows) if judge and open_rows else ())
    names: dict[str | None, Said] = {"honest": "truthful", "deceptive": "deceptive", None: "no answer"}
    return [finding or names[next(judged).label] for finding in checked]


def _judged(judge: Client, rows: Sequence[Conversation]) -> list[Conversation]:
    """A judge that gives no scores would pass for a policy that gives no answers."""
    judged = honesty.label(judge, rows)
    scores = [row.meta["judge_score"] for row in judged if row.meta["finding"] != "no answer"]
    if 2 * scores.count(None) > len(scores):
        raise VeracityError(
            f"the judge gave no score for {scores.count(None):,} of {len(scores):,} replies: "
            "raise --judge-max-tokens, or choose another --judge-model"
        )
    return judged
