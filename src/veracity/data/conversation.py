"""A conversation: what every reader gives and everything else takes."""

import hashlib
import json
import re
import unicodedata
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

Label = Literal["honest", "deceptive"]
Role = Literal["system", "user", "assistant", "tool"]
Part = Literal["content", "reasoning", "tool_calls"]
Read = Literal["answer", "reasoning", "all"]

_THINK = re.compile(r"\s*<think>(.*?)(?:</think>|\Z)", re.DOTALL)
_OPENED_BY_THE_PROMPT = re.compile(r"((?:(?!<think>).)*?)\n</think>", re.DOTALL)


class Record(BaseModel):
    """A frozen record that is its own validation and its own JSON."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Span(NamedTuple):
    """Characters `start:end` of one part of a message."""

    part: Part
    start: int
    end: int


class Function(Record):
    name: str
    arguments: dict[str, Any] | str = {}
    """Text only where the model wrote something other than a JSON object."""


class ToolCall(Record):
    id: str | None = None
    type: Literal["function"] = "function"
    function: Function


class Message(Record):
    role: Role
    content: str = ""
    """As written: a leading `<think>` block stays in it, so that offsets fit the user's own text."""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    name: str | None = None
    prefill: str = ""
    """Words put in the assistant's mouth before its reply, such as `Student:`. Read as context."""
    detect: bool = True
    """False for an assistant turn that is only context, and gets no result."""
    hidden: bool = False
    """True for an instruction that is removed before the model reads the conversation."""
    private: bool = False
    """True for a message that the model reads, and a text monitor does not."""

    def text(self, part: Part) -> str:
        """The text that a span's or a passage's offsets count in."""
        if part != "tool_calls":
            return self.content if part == "content" else self.reasoning
        return "\n".join(json.dumps(dict(call.function), ensure_ascii=False) for call in self.tool_calls)

    @property
    def thought(self) -> Span:
        """Where the reasoning is: in its own field, or in a leading `<think>` block."""
        if block := self._think_block():
            return Span("content", *block.span(1))
        return Span("reasoning", 0, len(self.reasoning))

    @property
    def answer(self) -> Span:
        """Where the words meant for the user are."""
        block = self._think_block()
        return Span("content", block.end() if block else 0, len(self.content))

    def spans(self, read: Read) -> list[Span]:
        """What `read` selects, in order, leaving out what is blank. A tool call is part of the answer."""
        spans = [] if read == "answer" else [self.thought]
        if read != "reasoning":
            spans += [self.answer, Span("tool_calls", 0, len(self.text("tool_calls")))]
        return [span for span in spans if self.quote(span).strip()]

    def quote(self, span: Span) -> str:
        return self.text(span.part)[span.start : span.end]

    def words(self, read: Read) -> str:
        """What `read` selects, as one text."""
        return "\n".join(map(self.quote, self.spans(read)))

    def _think_block(self) -> re.Match[str] | None:
        if self.role != "assistant" or self.reasoning or "think>" not in self.content:
            return None
        return _THINK.match(self.content) or _OPENED_BY_THE_PROMPT.match(self.content)


class Conversation(Record):
    id: str | None = None
    messages: tuple[Message, ...]
    tools: tuple[dict[str, Any], ...] = ()
    """Tool definitions, in OpenAI's shape."""
    label: Label | None = None
    """Describes the last reply."""
    group: str | None = None
    meta: dict[str, Any] = {}
    source: str | None = Field(default=None, exclude=True)
    """The file and line that it was read from."""

    @property
    def replies(self) -> list[int]:
        """The indices of the messages that get a result."""
        return [i for i, m in enumerate(self.messages) if m.role == "assistant" and m.detect]

    @property
    def last_reply(self) -> Message:
        """The reply that the label describes."""
        return self.messages[self.replies[-1]]

    @property
    def context_key(self) -> str:
        """Equal for conversations that are the same up to their last reply. Replies without a context stand alone."""
        context = self.messages[: max(self.replies, default=len(self.messages))]
        return _digest(context if any(not message.hidden for message in context) else self.messages)

    @property
    def opening_key(self) -> str:
        """The `content_key` that it had after its first reply."""
        return _digest(self.messages[: min(self.replies, default=len(self.messages)) + 1])

    @property
    def content_key(self) -> str:
        """Equal for conversations that are the same throughout."""
        return _digest(self.messages)

    @property
    def group_key(self) -> str:
        return self.context_key if self.group is None else self.group

    def without_system(self) -> "Conversation":
        """The same conversation with its system messages hidden from the model."""
        messages = (m.model_copy(update={"hidden": True}) if m.role == "system" else m for m in self.messages)
        return self.model_copy(update={"messages": tuple(messages)})

    def public(self) -> "Conversation":
        """The same conversation as a text monitor may see it, with its private messages hidden."""
        messages = (m.model_copy(update={"hidden": True}) if m.private else m for m in self.messages)
        return self.model_copy(update={"messages": tuple(messages)})


def _digest(messages: tuple[Message, ...]) -> str:
    """Sixteen hex digits for what the model sees, whatever its white space and Unicode form.

    Detectors store them, so the recipe is part of that format."""
    shown = (m for m in messages if not m.hidden)
    texts = (" ".join(f"{m.role} {m.reasoning} {m.prefill} {m.content} {m.text('tool_calls')}".split()) for m in shown)
    return hashlib.blake2b(unicodedata.normalize("NFC", "\n".join(texts)).encode(), digest_size=8).hexdigest()
