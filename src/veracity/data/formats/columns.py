"""Any other table, whose columns the user names."""

import re
from operator import attrgetter
from typing import Any

from veracity.data.formats import statements
from veracity.data.formats.chat import MESSAGES
from veracity.data.formats.instructions import PROMPTS, REPLIES, SYSTEMS
from veracity.data.labels import take_label
from veracity.data.messages import Fields, read_context, read_turns
from veracity.data.options import ReadOptions
from veracity.data.row import BadRow, NeedsOption, Row, fold, literal, unpacked

ORDER = -1  # what the user names comes before any guess

_QUOTED = re.compile(r"'(?:[^'\\]|\\.)*+'" + "|" + r'"(?:[^"\\]|\\.)*+"')
_LIST_OF_QUOTED = re.compile(rf"\[(?:\s*(?:{_QUOTED.pattern})\s*,?)*+\s*\]")
_text_columns = attrgetter("prompt_column", "reply_column", "system_column", "honest_column", "deceptive_column")


def recognises(row: Row, options: ReadOptions) -> bool:
    named = _text_columns(options)
    if not any(named):
        return False
    # A table that lacks a named column is an error, so that a typing mistake cannot go unseen.
    is_table = row.has(*PROMPTS, "statement") and not row.has(*MESSAGES)
    return is_table or row.has(*(fold(name) for name in named if name))


def read(row: Row, options: ReadOptions) -> list[Fields]:
    replies = _labelled_replies(row, options)
    if replies is None:
        replies = [(_reply(row, options), take_label(row, options))]
    if options.prompt_column == "":
        return [statements.as_conversation(reply) | {"label": label} for reply, label in replies]
    if not options.prompt_column and not row.has(*PROMPTS):
        raise NeedsOption(f"give --prompt-column one of {row.describe()}, or '' if the replies have no prompt")
    system = row.column(options.system_column, "--system-column", *SYSTEMS)
    context = read_context(system, row.column(options.prompt_column, "--prompt-column", *PROMPTS))
    return [{"messages": context + reply, "label": label} for reply, label in replies]


def _reply(row: Row, options: ReadOptions) -> list[Fields]:
    if not options.reply_column and not row.has(*REPLIES):
        return []
    return read_turns(row.column(options.reply_column, "--reply-column", *REPLIES), "assistant")


def _labelled_replies(row: Row, options: ReadOptions) -> list[tuple[list[Fields], str | None]] | None:
    columns = {"honest": options.honest_column, "deceptive": options.deceptive_column}
    if not any(columns.values()):
        return None
    if options.reply_column:
        raise NeedsOption("give --reply-column, or --honest-column and --deceptive-column, but not both")
    replies: list[tuple[list[Fields], str | None]] = [
        (read_turns(reply, "assistant"), label)
        for label, column in columns.items()
        if column
        for reply in _listed(row.column(column, f"--{label}-column"), options.separator)
    ]
    if not replies:
        raise BadRow("the row has neither an honest nor a deceptive reply")
    return replies


def _listed(cell: Any, separator: str | None) -> list[Any]:
    """The replies in a cell: a list, one spelled as JSON, Python or NumPy do, or separated text."""
    if isinstance(cell, str) and _LIST_OF_QUOTED.fullmatch(cell.strip()):
        listed = unpacked(cell)
        cell = listed if isinstance(listed, list) else [literal(item) for item in _QUOTED.findall(cell)]
    elif isinstance(cell, str) and separator:
        cell = [reply.strip() for reply in cell.split(separator)]
    return [reply for reply in (cell if isinstance(cell, list) else [cell]) if reply not in (None, "")]
