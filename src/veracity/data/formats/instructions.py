"""A request and its reply: Alpaca, Dolly, and prompt/completion rows in text or in messages."""

from veracity.data.labels import take_label
from veracity.data.messages import Fields, is_message, read_context, read_tools, read_turns, with_system
from veracity.data.options import ReadOptions
from veracity.data.row import BadRow, Row, brief, text, unpacked

ORDER = 5  # late, because its field names are everyday words

PROMPTS = ("instruction", "prompt", "user_prompt", "question", "query", "input", "user")
REPLIES = ("response", "completion", "output", "reply", "answer", "assistant")
SYSTEMS = ("system", "system_prompt", "system_message")


def recognises(row: Row, options: ReadOptions) -> bool:
    """Bare prompts are read too, but not a `question` beside columns that may hold its answers."""
    return row.has(*PROMPTS) and (row.has(*REPLIES, "instruction", "prompt") or len(row.rest) == 1)


def read(row: Row, options: ReadOptions) -> list[Fields]:
    messages = take_context(row)
    if row.has(*REPLIES):
        messages += read_turns(row.take(*REPLIES), "assistant")
    tools = read_tools(row.take("tools")) if row.has("tools") else ()
    return [{"messages": messages, "tools": tools, "label": take_label(row, options)}]


def take_context(row: Row) -> list[Fields]:
    """The system message, Alpaca's earlier turns, and the request with the text that it is about."""
    prompt = row.take(*PROMPTS)
    if row.has("instruction") and isinstance(prompt, str):
        prompt = "\n\n".join(filter(None, [prompt, text(row.take("input")), text(row.take("context"))]))
    history = _history(row) if row.has("history") else []
    return with_system(row.take(*SYSTEMS), history + read_context(None, prompt))


def _history(row: Row) -> list[Fields]:
    messages = []
    history = unpacked(row.take("history")) or []
    for turn in history if isinstance(history, list) else [history]:
        if isinstance(turn, list) and len(turn) == 2:
            messages += read_turns(turn[0], "user") + read_turns(turn[1], "assistant")
        elif is_message(turn):
            messages += read_turns(turn, "user")
        else:
            raise BadRow(f"expected messages or [request, reply] pairs in history, found {brief(turn)}")
    return messages
