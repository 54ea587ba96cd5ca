"""A list of messages: our own JSONL, OpenAI, Anthropic, ShareGPT and Liars' Bench."""

from veracity.data.labels import take_label
from veracity.data.messages import KNOWN_FIELDS, Fields, read_messages, read_tools, read_turns, with_system
from veracity.data.options import ReadOptions
from veracity.data.row import Row, fold, literal

ORDER = 3  # a row with messages is read by them, whatever is left of its source's fields

MESSAGES = ("messages", "conversations", "conversation")


def recognises(row: Row, options: ReadOptions) -> bool:
    return row.has(*MESSAGES)


def read(row: Row, options: ReadOptions) -> list[Fields]:
    raw = literal(row.take(*MESSAGES))
    messages = read_messages(raw)
    if system := row.take("system", "system_prompt"):
        messages = with_system(system, messages)
    answered = messages and messages[-1]["role"] == "assistant"
    if not answered and (reply := row.take("completion", "response", "reply")) is not None:
        messages += read_turns(reply, "assistant")
    fields: Fields = {"messages": messages, "label": take_label(row, options)}
    if tools := row.take("tools", "functions"):
        fields["tools"] = read_tools(tools)
    if unknown := _unknown_fields(raw):
        fields["meta"] = {"message_fields": unknown}
    return [fields]


def _unknown_fields(raw: list[Fields]) -> dict[str, Fields]:
    """What messages carry that a `Message` has no place for, by index in the file."""
    if all(map(KNOWN_FIELDS.issuperset, raw)):
        return {}
    unknown = {
        str(index): {k: v for k, v in message.items() if fold(k) not in KNOWN_FIELDS and v not in (None, [])}
        for index, message in enumerate(raw)
    }
    return {index: fields for index, fields in unknown.items() if fields}
