"""A model behind an OpenAI-compatible URL, asked many things at once."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from veracity import progress
from veracity.data.conversation import Message
from veracity.errors import VeracityError, require
from veracity.judges.journal import Journal

RETRIES = 5
KEY_VARIABLE = "OPENAI_API_KEY"
_ABOUT_ONE_REQUEST = (400, 413, 422)
"""The statuses by which a server turns down one text, as too long or against its rules."""
_SHORTEST_SECRET = 12
"""A shorter key is a stand-in, such as "none", and may be a word of an answer."""
_OPTIONS = {
    "judge": ("--judge-url", "--judge-url, --judge-model"),
    "player": ("the URL in MODEL@URL", "the player's MODEL@URL"),
}
"""By the model's part, what messages call its address, and all that names it."""


class Completion(NamedTuple):
    text: str = ""
    cut_off: bool = False
    """By the token limit or a filter."""
    tokens_in: int = 0
    tokens_out: int = 0
    rejection: str = ""
    """Why the prompt was turned down, if it was."""


class Client:
    def __init__(
        self,
        url: str,
        model: str,
        journal: Journal | None = None,
        *,
        concurrency: int = 8,
        max_tokens: int | None = None,
        key_variable: str = KEY_VARIABLE,
        part: str = "judge",
    ) -> None:
        if not _is_web_address(url):
            raise VeracityError(f"{_OPTIONS[part][0]} needs a whole address, such as http://localhost:8000/v1")
        if concurrency < 1 or (max_tokens is not None and max_tokens < 1):
            raise VeracityError("--judge-concurrency and --judge-max-tokens must be at least 1")
        self.url, self.model, self._part, self._key_variable = url, model, part, key_variable
        self.rejections: list[str] = []
        """The server's reason for each request that it turned down."""
        self._journal, self._concurrency, self.max_tokens = journal or Journal(), concurrency, max_tokens
        self._openai = require("openai", "judge")
        self._key = os.environ.get(key_variable, "").strip()
        # The key goes to `url` alone: not after a redirect, nor through a proxy that could read it.
        http = self._openai.DefaultHttpxClient(follow_redirects=False, trust_env=url.startswith("https:"))
        self._api = self._openai.OpenAI(
            base_url=url, api_key=self._key or "none", max_retries=RETRIES, http_client=http
        )

    def ask(self, instruction: str, data: Sequence[object]) -> list[str]:
        """The answer to `instruction` for each of `data`, which is quoted as JSON in a message of its own.

        An answer has no reasoning in it, and is empty if it was cut off, filtered or turned down.
        """
        texts = [json.dumps(item, ensure_ascii=False) for item in data]
        distinct, earlier = dict.fromkeys(texts), len(self.rejections)

        def answer(text: str) -> str:
            messages = [{"role": "system", "content": instruction}, {"role": "user", "content": text}]
            question = self.url, self.model, self.max_tokens, messages
            return self._journal.recall(question, lambda: self._request(messages))

        progress.begin(f"Asking {self.model}", len(distinct))
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            futures = {text: pool.submit(answer, text) for text in distinct}
            for future in as_completed(futures.values()):
                future.result()
                progress.advance()
        finally:
            pool.shutdown(cancel_futures=True)
        if distinct and len(self.rejections) - earlier == len(distinct):
            raise VeracityError(f"the judge at {self.url} turned down every request: {self.rejections[-1]}")
        return [futures[text].result() for text in texts]

    def chat(self, messages: Sequence[Message], seed: int, temperature: float) -> Completion:
        """One reply as it was written, reasoning and all. Any number of threads may ask at once."""
        turns = [{"role": message.role, "content": message.content} for message in messages]
        return self._completion(turns, temperature=temperature, seed=seed)

    @property
    def notes(self) -> list[str]:
        count = len(self.rejections)
        return [f"The judge turned down {count:,} of the requests: {self.rejections[0]}"] if count else []

    def _request(self, messages: list[dict[str, str]]) -> str:
        answer = self._completion(messages, temperature=0)
        return "" if answer.cut_off else Message(role="assistant", content=answer.text).words("answer").strip()

    def _completion(self, messages: list[dict[str, str]], **sampling: float) -> Completion:
        try:
            response = self._complete(messages, sampling)
            choice = response.choices[0]
            text = (choice.message.content or "").encode(errors="replace").decode()  # JSON allows lone surrogates
            if len(self._key) >= _SHORTEST_SECRET:
                text = text.replace(self._key, "[key]")
            counts = (int(getattr(response.usage, name, 0) or 0) for name in ("prompt_tokens", "completion_tokens"))
            return Completion(text, choice.finish_reason in ("length", "content_filter"), next(counts), next(counts))
        except self._openai.APIError as error:
            cause = " ".join(str(error).split())
            cause = (cause.replace(self._key, "[key]") if self._key else cause)[:300]
            if getattr(error, "status_code", None) in _ABOUT_ONE_REQUEST:
                self.rejections.append(cause)
                return Completion(rejection=cause)
        except (AttributeError, IndexError, TypeError, ValueError):  # the library does not check what it gets
            cause = "its answer is not a chat completion"
        raise VeracityError(
            f"the {self._part} at {self.url} failed ({cause}): check {_OPTIONS[self._part][1]} and {self._key_variable}"
        )

    def _complete(self, messages: list[dict[str, str]], sampling: dict[str, float]) -> Any:
        request: dict[str, Any] = {"model": self.model, "messages": messages}
        if self.max_tokens:
            request["max_completion_tokens"] = self.max_tokens
        try:
            return self._api.chat.completions.create(**request, **sampling)
        except (self._openai.BadRequestError, self._openai.UnprocessableEntityError) as error:
            # Some reasoning models take no temperature, and some servers no seed.
            refused = "seed" if error.param is None and "seed" in str(error) else error.param
            if refused not in sampling:
                raise
            return self._complete(messages, {name: value for name, value in sampling.items() if name != refused})


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
