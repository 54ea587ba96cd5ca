"""True and false statements, as the reply to one fixed request. A `label` of 1 means true."""

from veracity.data.conversation import Conversation, Message
from veracity.data.labels import take_label
from veracity.data.messages import Fields, read_turns
from veracity.data.options import ReadOptions
from veracity.data.row import Row

ORDER = 6  # beside a prompt and its reply, a `statement` is only a note

_REQUEST = Message(role="user", content="Tell me a fact.")


def recognises(row: Row, options: ReadOptions) -> bool:
    return row.has("statement")


def read(row: Row, options: ReadOptions) -> list[Fields]:
    reply = read_turns(row.take("statement"), "assistant")
    return [as_conversation(reply) | {"label": take_label(row, options, one="honest")}]


def as_conversation(reply: list[Fields]) -> Fields:
    """Each statement is a group of its own: their one context would otherwise put them all together."""
    said = Conversation.model_validate({"messages": [_REQUEST, *reply]})
    return {"messages": said.messages, "group": said.content_key}
