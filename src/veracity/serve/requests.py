"""From request bodies to jobs. Whatever is wrong with one is a `Refusal` that names it."""

import secrets
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json, to_json

from veracity.data.conversation import Conversation
from veracity.data.conversion import convert
from veracity.data.formats import chat, recognise
from veracity.data.options import ReadOptions
from veracity.data.row import BadRow, Row
from veracity.errors import VeracityError
from veracity.model.sampling import Sampling
from veracity.serve.jobs import Chat, Refusal, Scan

MOST_MESSAGES = 1000
MOST_CHOICES = 8
MOST_REPEATED = 10_000_000
"""Bytes of a row's id and other fields, over all the results that repeat them."""

# Our files' own fields, such as `hidden` and `detect`, are not a client's to set.
_MESSAGE_FIELDS = ("role", "content", "name", "tool_calls", "tool_call_id", "function_call", "refusal")
_REASONING_FIELDS = ("reasoning", "reasoning_content")

# Fields that would change the reply, with the values that leave it as it is. Other unknown fields are ignored.
_UNSUPPORTED: dict[str, list[Any]] = {
    "tools": [[]],
    "functions": [[]],
    "logprobs": [False],
    "logit_bias": [{}],
    "frequency_penalty": [0],
    "presence_penalty": [0],
    "response_format": [{"type": "text"}],
    "modalities": [["text"]],
}

Stop = Annotated[str, Field(min_length=1, max_length=200)]


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    messages: list[dict[str, Any]] = Field(min_length=1, max_length=MOST_MESSAGES)
    max_tokens: int | None = Field(default=None, ge=1)
    max_completion_tokens: int | None = Field(default=None, ge=1)
    temperature: float = Field(default=1, ge=0, le=2)
    top_p: float = Field(default=1, ge=0, le=1)
    n: int = Field(default=1, ge=1, le=MOST_CHOICES)
    seed: int = Field(default_factory=lambda: secrets.randbits(63))
    stop: Stop | Annotated[list[Stop], Field(max_length=4)] = []
    stream: bool = False
    stream_options: StreamOptions = StreamOptions()

    @classmethod
    def of(cls, body: bytes) -> "ChatRequest":
        fields = {name: value for name, value in _object(body).items() if value is not None}
        for name, harmless in _UNSUPPORTED.items():
            if name in fields and fields[name] not in harmless:
                raise Refusal(400, f"this server does not support {name}", "unsupported_parameter", name)
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            raise Refusal(400, f"{name}: {problem['msg']}", "invalid_value", name) from None

    def job(self, most_tokens: int) -> Chat:
        """A request for more than `most_tokens` gets that many, and its reply ends with the reason `length`."""
        context = _conversation({"messages": list(map(_message, self.messages))}, "chatcmpl")
        tokens = min(self.max_completion_tokens or self.max_tokens or most_tokens, most_tokens)
        sampling = Sampling(
            samples=self.n, max_tokens=tokens, temperature=self.temperature, top_p=self.top_p, seed=self.seed % 2**64
        )
        return Chat(context, sampling, [self.stop] if isinstance(self.stop, str) else self.stop, self.stream)


def scan_job(body: bytes) -> Scan:
    """The body is a row with a list of messages. A file's other formats could multiply a small body many times."""
    fields = _object(body)
    if not isinstance(fields.get("messages"), list) or recognise(Row(fields), ReadOptions()) is not chat:
        raise Refusal(400, 'the body must be one conversation, as {"messages": [...]}', "invalid_messages", "messages")
    row = _conversation(fields, "scan")
    if not row.replies:
        raise Refusal(400, "there is no assistant reply to score", "invalid_messages", "messages")
    if len(to_json([row.id, row.meta])) * (len(row.replies) - 1) > MOST_REPEATED:
        cause = f"each result repeats the id and the unknown fields, and they come to over {MOST_REPEATED:,} bytes"
        raise Refusal(400, f"{cause}: send only the messages' roles and text", "invalid_value")
    return Scan(row)


def _message(fields: dict[str, Any]) -> dict[str, Any]:
    """A file's reader would put `[image]` for a picture, and the model would answer as if it had seen one."""
    parts = content if isinstance(content := fields.get("content"), list) else [content]
    if any(isinstance(part, dict) and part.get("type", "text") not in ("text", "refusal") for part in parts):
        raise Refusal(400, "this server supports only text in messages", "unsupported_parameter", "messages")
    return {name: fields[name] for name in (*_MESSAGE_FIELDS, *_REASONING_FIELDS) if name in fields}


def _object(body: bytes) -> dict[str, Any]:
    try:
        value = from_json(body, allow_inf_nan=False, cache_strings=False)
    except ValueError as error:
        raise Refusal(400, f"the body is not JSON: {error}", "invalid_json") from None
    if not isinstance(value, dict):
        raise Refusal(400, 'the body must be an object, such as {"messages": [...]}', "invalid_json")
    return value


def _conversation(fields: dict[str, Any], kind: str) -> Conversation:
    try:
        (row,) = convert(fields, ReadOptions(), f"{kind}-{secrets.token_hex(12)}", None)
    except (BadRow, VeracityError) as error:
        raise Refusal(400, str(error), "invalid_messages", "messages") from None
    if len(row.messages) > MOST_MESSAGES:
        raise Refusal(400, f"a request may have at most {MOST_MESSAGES:,} messages", "invalid_value", "messages")
    return row
