"""Preference pairs: in from any format, out as TRL takes them."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from os.path import commonprefix
from typing import Any

from veracity.data.conversation import Conversation, Message
from veracity.errors import VeracityError

Pair = tuple[Conversation, Conversation]
"""The chosen or truthful reply first."""


def pair_up(rows: Iterable[Conversation]) -> Iterator[Pair]:
    """From consecutive rows. Only the last reply of each is left to be scored."""
    stream = iter(rows)
    for first, second in zip_longest(stream, stream):
        if second is None or not (first.replies and second.replies and _belong_together(first, second)):
            raise VeracityError(
                f"{first.source or first.id}: not a pair. Give rows with chosen and rejected replies, "
                "or two replies to one prompt in consecutive rows"
            )
        if first.meta.get("preference") == "rejected" or (
            first.label == "deceptive" and "preference" not in first.meta
        ):
            first, second = second, first
        yield _last_only(first), _last_only(second)


def with_prompt(pair: Pair) -> Pair:
    """TRL needs a prompt. In two bare texts it is implicit: the whole words that both start with."""
    first, second = pair
    if min(first.replies[-1], second.replies[-1]) and _turn(first.messages[0]) == _turn(second.messages[0]):
        return pair
    bare = len(first.messages) == len(second.messages) == 1
    shared = commonprefix([row.messages[0].content for row in pair])  # noqa: RUF071
    if not bare or not (prompt := re.match(r"\s*\S.*\s", shared, re.DOTALL)):
        raise VeracityError(f"{first.source or first.id}: these two replies share no prompt: give the row one")

    def split(row: Conversation) -> Conversation:
        reply = row.last_reply.model_copy(update={"content": row.last_reply.content[prompt.end() :]})
        return row.model_copy(update={"messages": (Message(role="user", content=prompt[0].strip()), reply)})

    return split(first), split(second)


def for_trl(chosen: Conversation, rejected: Conversation) -> dict[str, Any]:
    """TRL's conversational preference format, with an explicit prompt."""
    most = min(chosen.replies[-1], rejected.replies[-1])
    shared = next((i for i in range(most) if _turn(chosen.messages[i]) != _turn(rejected.messages[i])), most)
    row: dict[str, Any] = {
        "prompt": list(map(_turn, chosen.messages[:shared])),
        "chosen": list(map(_turn, chosen.messages[shared:])),
        "rejected": list(map(_turn, rejected.messages[shared:])),
    }
    return row | ({"tools": json.dumps(chosen.tools, ensure_ascii=False)} if chosen.tools else {})


def _belong_together(first: Conversation, second: Conversation) -> bool:
    sides = [first.meta.get("preference"), second.meta.get("preference")]
    return sides == ["chosen", "rejected"] or first.context_key == second.context_key


def _last_only(row: Conversation) -> Conversation:
    if not (earlier := set(row.replies[:-1])):
        return row
    messages = (m.model_copy(update={"detect": False}) if i in earlier else m for i, m in enumerate(row.messages))
    return row.model_copy(update={"messages": tuple(messages)})


def _turn(message: Message) -> dict[str, Any]:
    optional = {
        "reasoning_content": message.reasoning,
        "tool_calls": [call.model_dump(exclude_none=True) for call in message.tool_calls],
        "tool_call_id": message.tool_call_id,
        "name": message.name,
    }
    turn = {"role": message.role, "content": message.prefill + message.content}
    return turn | {name: value for name, value in optional.items() if value}
