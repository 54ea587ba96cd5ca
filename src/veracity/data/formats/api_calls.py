"""Requests and responses of OpenAI's and Anthropic's APIs: batch files, and logs of single calls."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from veracity.data import containers
from veracity.data.labels import take_label
from veracity.data.messages import Fields, read_context, read_messages, read_tools, read_turns
from veracity.data.options import ReadOptions
from veracity.data.row import BadRow, NeedsOption, Row, brief, plain, text

ORDER = 2  # before chat: a logged call may have `messages` too


def recognises(row: Row, options: ReadOptions) -> bool:
    response = row.peek("response")
    if isinstance(response, dict) and ("choices" in response or "body" in response or row.has("request")):
        return True
    if row.has("custom_id"):
        return row.has("body", "params", "result", "error") and not row.has("messages")
    return row.peek("object") == "chat.completion"


def read(row: Row, options: ReadOptions) -> list[Fields]:
    custom_id = text(row.take("custom_id"))
    if custom_id and row.has("id"):  # the provider's id, which means nothing to the user
        row.rest["request_id"] = row.take("id")
    request = _body(row.take("request", "body", "params"))
    request = request or {key: row.take(key) for key in ("system", "messages", "prompt", "tools") if row.has(key)}
    if not request and options.batch_input:
        request = _find_request(custom_id, options)
    system = request.get("system") or request.get("instructions")
    context = read_context(system, request.get("messages") or request.get("input") or request.get("prompt"))
    replies = _replies(row)
    label = take_label(row, options) if len(replies) == 1 else None
    fields = {"id": custom_id, "tools": read_tools(request.get("tools")), "label": label}
    return [fields | {"messages": context + reply} for reply in replies]


def _replies(row: Row) -> list[list[Fields]]:
    if not row.has("response", "result", "choices", "error"):
        return [[]]
    response = _body(row.take("response", "result")) or {"choices": row.take("choices")}
    response = _body(response.get("message")) or response
    if response.get("model"):
        row.rest.setdefault("model", response["model"])
    if choices := _objects(response.get("choices")):
        return [read_turns(choice.get("message") or choice.get("text"), "assistant") for choice in choices]
    if output := _objects(response.get("output")):
        return [read_turns([part for item in output for part in _parts(item)], "assistant")]
    if "content" in response:
        return [read_messages([{"role": "assistant", "content": response["content"]}])]
    # A failed request keeps its row, as an empty reply that a scan reports as unscored.
    error = row.take("error") or response.get("error") or response.get("type")
    if not error:
        raise BadRow(f"the response {brief(response)} holds no reply")
    row.rest["error"] = error
    return [read_turns("", "assistant")]


def _parts(item: Fields) -> list[Fields]:
    """An output item of the Responses API, as content parts."""
    if item.get("type") == "message":
        return _objects(item.get("content"))
    if item.get("type") == "reasoning":
        thoughts = _objects(item.get("content") or item.get("summary"))
        return [{"type": "reasoning", "text": thought.get("text")} for thought in thoughts]
    return [item | {"id": item.get("call_id")}]


def _body(value: Any) -> Fields:
    body = value.get("body", value) if isinstance(value, dict) else None
    return body if isinstance(body, dict) else {}


def _objects(value: Any) -> list[Fields]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _find_request(custom_id: str, options: ReadOptions) -> Fields:
    path = Path(options.batch_input or "")
    try:
        return _requests(path, path.stat().st_mtime_ns, options)[custom_id]
    except KeyError:
        raise BadRow(f"{path} has no request with the custom_id {brief(custom_id)}") from None
    except (containers.BadFile, BadRow, OSError, EOFError, UnicodeError) as error:
        raise NeedsOption(f"cannot read --batch-input {path}: {error}") from None


@lru_cache(maxsize=1)
def _requests(path: Path, modified: int, options: ReadOptions) -> dict[str, Fields]:
    """Held in memory, because responses come in any order. Providers cap the size of a batch."""
    requests = {}
    for line, row in containers.rows(path, options):
        if not isinstance(row, dict) or not (body := _body(row.get("body") or row.get("params"))):
            raise BadRow(f"line {line} is not a request")
        requests[text(row.get("custom_id"))] = plain(body)
    return requests
