"""From one row in any format to its conversations, each with an id, a source and the fields left over."""

from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError

from veracity.data.conversation import Conversation
from veracity.data.formats import recognise
from veracity.data.messages import is_message
from veracity.data.options import ReadOptions
from veracity.data.row import BadRow, Row, brief, plain, text, unpacked


def convert(raw: Any, options: ReadOptions, name: str, source: str | None) -> list[Conversation]:
    """`name` stands in for a missing id. A row is converted whole or raises `BadRow`."""
    if isinstance(raw, BadRow):
        raise raw
    if type(raw) is Conversation:
        return [raw if raw.id is not None else raw.model_copy(update={"id": name})]
    fields = plain(raw)
    if isinstance(fields, list) and fields and is_message(fields[0]):
        fields = {"messages": fields}
    if not isinstance(fields, dict):
        raise BadRow(f"expected a row with named fields, found {brief(fields)}")
    row = Row(fields)
    if (format := recognise(row, options)) is None:
        raise BadRow(
            f"no known format has the fields {row.describe()}: "
            "name the columns with --prompt-column, and --reply-column "
            "or --honest-column and --deceptive-column"
        )
    try:
        return _finish(format.read(row, options), row, options, name, source)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise BadRow(f"{field} is {brief(first['input'])} ({first['msg'].lower()})") from None


def unwrap(raw: Any, options: ReadOptions) -> Iterable[Any]:
    """The rows of an envelope such as `{"model": "m", "data": [...]}`, or else just the row."""
    if not isinstance(raw, dict) or "messages" in raw or not (key := _envelope_key(raw, options)):
        return [raw]
    about = {name: value for name, value in raw.items() if not isinstance(value, (dict, list))}
    return ({"meta": about, **row} if isinstance(row, dict) else row for row in raw[key])


def _envelope_key(raw: dict[Any, Any], options: ReadOptions) -> str | None:
    """The field that holds a list of rows, if the other fields do not make a row themselves."""
    keys = [key for key, value in raw.items() if isinstance(value, list) and value and _is_row(value[0], options)]
    if len(keys) == 1 and not _is_row({key: raw[key] for key in raw if key != keys[0]}, options):
        return keys[0]
    return None


def _is_row(value: Any, options: ReadOptions) -> bool:
    if not isinstance(value, dict) or is_message(value):
        return False
    return recognise(Row({str(key): item for key, item in value.items()}), options) is not None


def _finish(
    drafts: list[dict[str, Any]], row: Row, options: ReadOptions, name: str, source: str | None
) -> list[Conversation]:
    own_id = text(row.column(options.id_column, "--id-column", "id"))
    own_group = text(row.column(options.group_column, "--group-column", "group"))
    meta = row.rest
    if row.has("meta") and isinstance(own_meta := unpacked(row.peek("meta")) or {}, dict):
        row.take("meta")
        meta |= own_meta
    if not drafts or not all(draft["messages"] for draft in drafts):
        raise BadRow("the row has no messages")
    several = len(drafts) > 1
    shared_group = Conversation.model_validate(drafts[0]).context_key if several else None
    for number, draft in enumerate(drafts, 1):
        draft["id"] = (own_id or draft.get("id") or name) + (f"/{number}" if several else "")
        draft["group"] = own_group or draft.get("group") or shared_group
        draft["meta"] = meta | draft["meta"] if "meta" in draft else meta
        draft["source"] = source
    found = [Conversation.model_validate(draft) for draft in drafts]
    if found[0].label and not any(m.content or m.reasoning or m.tool_calls for m in found[0].messages):
        raise BadRow("the row has a label but no text, like a row of totals")
    return found
