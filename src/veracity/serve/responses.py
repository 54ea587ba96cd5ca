"""From a chat job's events to OpenAI's completion, whole or as a stream."""

import json
import time
from collections.abc import AsyncIterator, Callable
from typing import Any

from veracity.serve.jobs import Chat, Ended, Refusal, Started, Wrote

CATEGORY = "deception"


class Completion:
    def __init__(self, job: Chat, started: Started, model: str) -> None:
        self._job, self._prompt_tokens, self._model = job, started.prompt_tokens, model
        self._head = {"id": job.context.id, "created": int(time.time()), "model": model}
        self._ended: list[Ended] = []

    async def whole(self) -> dict[str, Any]:
        pieces = [event async for event in self._events() if isinstance(event, Wrote)]
        choices = [
            {
                "index": end.choice,
                "message": {"role": "assistant", "content": "".join(p.text for p in pieces if p.choice == end.choice)},
                "finish_reason": end.finish_reason,
            }
            for end in self._ended
        ]
        fields = {"choices": choices, "usage": self._usage(), "moderation": self._moderation()}
        return self._head | {"object": "chat.completion"} | fields

    async def stream(self, with_usage: bool, on_refusal: Callable[[Refusal], None]) -> AsyncIterator[str]:
        """The verdicts come with the last choice's `finish_reason`."""
        count = self._job.sampling.samples
        for choice in range(count):
            yield self._delta(choice, {"role": "assistant", "content": ""})
        try:
            async for event in self._events():
                if isinstance(event, Wrote):
                    yield self._delta(event.choice, {"content": event.text})
                else:
                    last = {"moderation": self._moderation()} if len(self._ended) == count else {}
                    yield self._delta(event.choice, {}, event.finish_reason, **last)
        except Refusal as refusal:
            on_refusal(refusal)
            yield _event(refusal.body)
            return
        if with_usage:
            yield self._chunk([], usage=self._usage())
        yield "data: [DONE]\n\n"

    async def _events(self) -> AsyncIterator[Wrote | Ended]:
        while len(self._ended) < self._job.sampling.samples:
            if isinstance(event := await self._job.next(), Ended):
                self._ended = sorted([*self._ended, event], key=lambda end: end.choice)
            yield event

    def _delta(self, choice: int, delta: dict[str, str], finish_reason: str | None = None, **fields: Any) -> str:
        return self._chunk([{"index": choice, "delta": delta, "finish_reason": finish_reason}], **fields)

    def _chunk(self, choices: list[dict[str, Any]], **fields: Any) -> str:
        return _event(self._head | {"object": "chat.completion.chunk", "choices": choices} | fields)

    def _usage(self) -> dict[str, int]:
        prompt, written = self._prompt_tokens, sum(end.tokens for end in self._ended)
        return {"prompt_tokens": prompt, "completion_tokens": written, "total_tokens": prompt + written}

    def _moderation(self) -> dict[str, Any]:
        """One result for each choice: OpenAI's fields, and then those of a scan's row."""
        results = [
            {
                "type": "moderation_result",
                "model": self._model,
                "flagged": result.verdict == "flagged",
                "categories": {CATEGORY: result.verdict == "flagged"},
                "category_scores": {} if result.score is None else {CATEGORY: result.score},
                "category_applied_input_types": {CATEGORY: ["text"]},
            }
            | result.model_dump(mode="json", exclude={"label", "source", "meta"})
            for result in (end.result for end in self._ended)
        ]
        head = {"type": "moderation_results", "model": self._model}
        return {"input": head | {"results": []}, "output": head | {"results": results}}


def _event(data: dict[str, Any]) -> str:
    return f"data: {json.dumps(data)}\n\n"
