"""Costly answers, kept in `OUT.partial` so that an interruption loses none.

Each line is an answer under a digest of all that it depends on. Another input or option has another
digest, so nothing stale is ever read back.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from veracity.output import partial_path

T = TypeVar("T")


class Journal:
    """Without `out`, it keeps nothing."""

    def __init__(self, out: Path | None = None) -> None:
        self.path = out and partial_path(out)
        self.resumed = 0
        """The number of answers that came from an earlier run."""
        self._earlier: dict[str, Any] = {}
        self._lock = Lock()
        if self.path and self.path.exists():
            for line in self.path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # torn by the interruption, or another command's
                    self._earlier.update([json.loads(line)])

    def recall(self, question: object, work: Callable[[], T]) -> T:
        """The answer to `question` from an earlier run, or else from `work`. Both must be fit for JSON."""
        key = sha256(json.dumps(question).encode()).hexdigest()
        with self._lock:
            if key in self._earlier:
                self.resumed += 1
                return self._earlier[key]
        answer = work()
        if self.path and answer:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._lock, self.path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps([key, answer]))  # the break comes first, to end a torn line
        return answer

    def discard(self) -> None:
        if self.path:
            self.path.unlink(missing_ok=True)
