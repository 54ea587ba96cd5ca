"""What requests ask of the model's thread, and what it tells them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from veracity.data.conversation import Conversation
from veracity.data.result import Result
from veracity.errors import VeracityError
from veracity.model.sampling import Sampling


class Refusal(Exception):
    """Becomes an error in OpenAI's shape."""

    def __init__(self, status: int, message: str, code: str, param: str | None = None) -> None:
        self.status = status
        kind = {401: "authentication_error", 429: "rate_limit_error", 500: "server_error", 503: "server_error"}
        error = {"message": message, "type": kind.get(status, "invalid_request_error"), "param": param, "code": code}
        self.body = {"error": error}

    @classmethod
    def of(cls, error: Exception) -> "Refusal":
        """For a fault of the server's own. Only a `VeracityError` is meant for users' eyes."""
        cause = str(error) if isinstance(error, VeracityError) else "the server failed: see its log"
        return cls(500, cause, "server_error")


@dataclass(frozen=True)
class Started:
    prompt_tokens: int


@dataclass(frozen=True)
class Wrote:
    choice: int
    text: str


@dataclass(frozen=True)
class Ended:
    choice: int
    finish_reason: Literal["stop", "length", "content_filter"]
    tokens: int
    result: Result


@dataclass(eq=False, kw_only=True)
class Job:
    """Made in the event loop. Its events reach its own client and no other."""

    cancelled: bool = False
    _loop: asyncio.AbstractEventLoop = field(default_factory=asyncio.get_running_loop)
    _events: asyncio.Queue[Any] = field(default_factory=asyncio.Queue)

    def tell(self, event: Started | Wrote | Ended | list[Result] | Refusal) -> None:
        """From any thread."""
        if not self.cancelled:
            self._loop.call_soon_threadsafe(self._events.put_nowait, event)

    async def next(self) -> Any:
        if isinstance(event := await self._events.get(), Refusal):
            raise event
        return event


@dataclass(eq=False)
class Chat(Job):
    """Is told `Started`, and then for each choice what it `Wrote`, until it has `Ended`."""

    context: Conversation
    sampling: Sampling
    stops: Sequence[str] = ()
    streams: bool = False


@dataclass(eq=False)
class Scan(Job):
    """Is told its results."""

    row: Conversation
