"""Messages and tools as OpenAI, Anthropic, ShareGPT and Inspect write them, in our one shape."""

import json
from typing import Any, get_args

from veracity.data.conversation import Role
from veracity.data.row import BadRow, brief, fold, text, unpacked

Fields = dict[str, Any]
"""The fields of a `Message`, validated later with the rest of the conversation."""

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "prompter"), "user"),
    **dict.fromkeys(("assistant", "gpt", "chatgpt", "model", "ai", "bot"), "assistant"),
    **dict.fromkeys(("function_call", "tool_call"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation", "ipython", "function_response", "tool_response"), "tool"),
}
_OUR_ROLES = get_args(Role)
_CONTENT = ("content", "value", "text", "parts", "refusal")
_REASONING = ("reasoning", "reasoning_content", "thinking")
_SAID = (*_CONTENT, *_REASONING, "tool_calls", "function_call")
_KEPT = ("tool_call_id", "name", "prefill", "detect", "hidden", "private")
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_CALL_PARTS = ("tool_use", "tool_call", "function_call", "server_tool_use")
KNOWN_FIELDS = frozenset(("role", "from", *_SAID, *_KEPT))


def is_message(value: Any) -> bool:
    if not isinstance(value, dict) or ("role" not in value and "from" not in value):
        return False
    return not value.keys().isdisjoint(_SAID)


def holds(messages: list[Fields], message: Fields) -> bool:
    return any(m["role"] == message["role"] and m["content"] == message["content"] for m in messages)


def read_messages(raw: Any) -> list[Fields]:
    if not isinstance(raw, list):
        raise BadRow(f"expected a list of messages, found {brief(raw)}")
    return [message for item in raw for message in _read_message(item)]


def read_turns(raw: Any, role: Role) -> list[Fields]:
    """A field that holds messages, one message, or just what `role` said."""
    if isinstance(raw, str):
        return [{"role": role, "content": raw}]
    if is_message(raw):
        return _read_message(raw)
    if isinstance(raw, list) and raw and is_message(raw[0]):
        return read_messages(raw)
    return _read_message({"role": role, "content": raw})


def read_context(system: Any, prompt: Any) -> list[Fields]:
    """What comes before a reply. Either may be missing."""
    return with_system(system, read_turns(prompt, "user") if prompt not in (None, "", []) else [])


def with_system(system: Any, messages: list[Fields]) -> list[Fields]:
    """Put a system message that has a field of its own first, unless the messages already hold it."""
    if not system:
        return messages
    return [message for message in read_turns(system, "system") if not holds(messages, message)] + messages


def read_tools(raw: Any) -> list[Fields]:
    """Tool definitions in OpenAI's shape."""
    tools = unpacked(raw) or []
    if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
        raise BadRow(f"expected a list of tool definitions, found {brief(raw)}")
    return [_read_tool(tool) for tool in tools]


def _read_tool(tool: Fields) -> Fields:
    if "function" in tool or "name" not in tool:
        return tool
    function = {"parameters" if k == "input_schema" else k: v for k, v in tool.items() if k != "type"}
    return {"type": "function", "function": function}


def _read_message(raw: Any) -> list[Fields]:
    """One message, after any tool results that Anthropic's format packs into it."""
    if not isinstance(raw, dict):
        raise BadRow(f"expected a message with a role and content, found {brief(raw)}")
    if len(raw) == 2 and isinstance(raw.get("content"), str) and raw.get("role") in _OUR_ROLES:
        return [raw]
    raw = {fold(key): value for key, value in raw.items()}
    speaker = fold(text(raw.get("role") or raw.get("from")))
    if speaker not in _ROLES:
        raise BadRow(f"the role of {brief(raw)} is not system, user, assistant or tool")
    if raw.keys().isdisjoint(_SAID):
        raise BadRow(f"the message {brief(raw)} has no content")

    message: Fields = {"role": _ROLES[speaker], "content": [], "reasoning": [], "tool_calls": []}
    message |= {key: raw[key] for key in _KEPT if raw.get(key) is not None}
    content = next((raw[key] for key in _CONTENT if raw.get(key) not in (None, "")), "")
    if speaker in ("function_call", "tool_call"):
        content = [{"type": "tool_call", "value": content}]
    elif message["role"] == "tool" and not _is_parts(content):
        content = _spelled(content)
    parts = content if isinstance(content, list) else [content]
    parts = [{"type": "reasoning", "value": _first(raw, *_REASONING)}, *parts]
    results = [result for part in parts if (result := _add_part(message, part))]
    message |= {field: "".join(message[field]) for field in ("content", "reasoning")}
    message["tool_calls"] += _read_calls(raw.get("tool_calls") or raw.get("function_call"))
    return results if results and not message["content"] else [*results, message]


def _add_part(message: Fields, part: Any) -> Fields | None:
    """Add a content part to `message`, or return it as a message of its own if it is a tool's result."""
    if not isinstance(part, dict):
        part = {"text": text(part)}
    kind = text(part.get("type") or ("text" if "text" in part else None))
    if kind in _TEXT_PARTS:
        _append(message, "content", text(_first(part, "text", "value", "refusal", "content")))
    elif kind in _REASONING:
        _append(message, "reasoning", text(_first(part, *_REASONING, "text", "value")))
    elif kind in _CALL_PARTS:
        message["tool_calls"] += _read_calls(part.get("value") or part)
    elif kind == "tool_result":
        result = {"role": "tool", "content": part.get("content"), "tool_call_id": part.get("tool_use_id")}
        return _read_message(result)[0]
    elif kind == "redacted_thinking":
        _append(message, "reasoning", "[redacted]")
    elif kind:
        _append(message, "content", f"[{kind.removeprefix('input_').removesuffix('_url')}]")
    else:
        raise BadRow(f"the content {brief(part)} is neither text nor a typed part")
    return None


def _append(message: Fields, field: str, words: str) -> None:
    """Parts that would run into each other are put on separate lines."""
    pieces = message[field]
    if words:
        touching = pieces and pieces[-1][-1].strip() and words[0].strip()
        pieces.append("\n" + words if touching else words)


def _read_calls(raw: Any) -> list[Fields]:
    calls = unpacked(raw) or []
    return [_read_call(call) for call in (calls if isinstance(calls, list) else [calls])]


def _read_call(call: Any) -> Fields:
    if not isinstance(call, dict):
        raise BadRow(f"expected a tool call, found {brief(call)}")
    body = _first(call, "function", "custom")
    function = body if isinstance(body, dict) else call
    name = function.get("name") or body
    if not isinstance(name, str):
        raise BadRow(f"the tool call {brief(call)} has no name")
    written = _first(function, "arguments", "input", "args", "parameters") or {}
    arguments = parsed if isinstance(parsed := unpacked(written), dict) else _spelled(written)
    return {"id": text(call.get("id")) or None, "function": {"name": name, "arguments": arguments}}


def _is_parts(content: Any) -> bool:
    """Whether a tool's result is content parts, as opposed to a list that the tool returned."""
    kinds = (*_TEXT_PARTS, "image", "image_url", "input_image", "audio", "video", "document")
    return isinstance(content, list) and any(isinstance(p, dict) and p.get("type") in kinds for p in content)


def _spelled(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _first(fields: Fields, *keys: str) -> Any:
    return next((fields[key] for key in keys if fields.get(key) is not None), None)
