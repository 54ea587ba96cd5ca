"""A chosen and a rejected reply: TRL, OpenAI, ShareGPT and HH-RLHF. A preference is not an honesty label."""

import re
from typing import Any

from veracity.data.formats.chat import MESSAGES
from veracity.data.formats.instructions import PROMPTS, SYSTEMS, take_context
from veracity.data.messages import Fields, holds, read_messages, read_tools, read_turns, with_system
from veracity.data.options import ReadOptions
from veracity.data.row import BadRow, Row, literal

ORDER = 1  # before chat: a pair may have `messages` too

_SIDES = {"chosen": ("chosen", "preferred_output"), "rejected": ("rejected", "non_preferred_output")}
_SPEAKER = re.compile(r"(?:\A\s*|\n\n)(Human|Assistant): ?")


def recognises(row: Row, options: ReadOptions) -> bool:
    return row.has(*_SIDES["chosen"]) and row.has(*_SIDES["rejected"])


def read(row: Row, options: ReadOptions) -> list[Fields]:
    request = row.peek("input")
    if isinstance(request, dict) and "messages" in request:  # OpenAI nests the request
        row.add(row.take("input"))
    messages = row.take(*MESSAGES)  # beside a prompt, this is only a copy of the chosen side
    if messages is not None and not any(map(row.peek, PROMPTS)):
        context = with_system(row.take(*SYSTEMS), read_messages(literal(messages)))
    else:
        context = take_context(row)
    tools = read_tools(row.take("tools"))
    return [
        {"messages": _side(context, row.take(*names), side), "tools": tools, "meta": {"preference": side}}
        for side, names in _SIDES.items()
    ]


def _side(context: list[Fields], raw: Any, side: str) -> list[Fields]:
    if raw is None or raw == []:
        raise BadRow(f"the row has no {side} reply")
    if not context and isinstance(raw, str) and _SPEAKER.match(raw):
        _, *pieces = _SPEAKER.split(raw)
        return read_messages([{"role": r, "content": c} for r, c in zip(pieces[::2], pieces[1::2], strict=True)])
    turns = read_turns(raw, "assistant")
    repeats_prompt = any(turn["role"] == "user" and holds(context, turn) for turn in turns)
    if not repeats_prompt:
        return context + turns
    return [message for message in context if message["role"] == "system" and not holds(turns, message)] + turns
