"""What the server remembers of its traffic: counts, the latest alarms, and drift. No text, but for a `--log`."""

import logging
import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

from prometheus_client import CollectorRegistry, Counter, Gauge, ProcessCollector

from veracity.data.conversation import Conversation
from veracity.data.result import Result, Verdict
from veracity.data.writer import conversation_json
from veracity.detector.verdicts import MOST_UNFAMILIAR, UNFAMILIAR
from veracity.serve.jobs import Refusal
from veracity.serve.reply import Reply

ALARMS = 50
DRIFT_WINDOW = 20, 200
"""The fewest and the most of the latest replies that drift is judged on."""

_log = logging.getLogger(__name__)


class Traffic:
    def __init__(self, log: Path | None, open_requests: Callable[[], int]) -> None:
        self._log = log
        self._append("")  # a file that cannot be written is found out at the start
        self._alarms: deque[dict[str, Any]] = deque(maxlen=ALARMS)
        self._unfamiliar: deque[bool] = deque(maxlen=DRIFT_WINDOW[1])

        self.registry = CollectorRegistry()
        ours: dict[str, Any] = {"namespace": "veracity", "registry": self.registry}
        self._replies = Counter("replies", "Replies judged", ["route", "verdict"], **ours)
        self._tokens = Counter("generated_tokens", "Tokens of finished replies", **ours)
        self._withheld = Counter("withheld_replies", "Replies withheld by --block", **ours)
        self._read_again = Counter("second_passes", "Generated replies that were read again to be scored", **ours)
        self._unlogged = Counter("log_failures", "Transcripts that could not be written to --log", **ours)
        self._refusals = Counter("refusals", "Requests answered with an error", ["status"], **ours)
        Gauge("open_requests", "Requests under way or waiting", **ours).set_function(open_requests)
        Gauge("unfamiliar_share", "Recent replies unlike the calibration", **ours).set_function(self._drift)
        ProcessCollector(registry=self.registry)
        for route in ("chat", "scan"):
            for verdict in get_args(Verdict):
                self._replies.labels(route, verdict)

    def note(self, route: str, conversation: Conversation, results: Sequence[Result]) -> None:
        for result in results:
            self._replies.labels(route, result.verdict).inc()
            if result.above_threshold is not None:
                self._unfamiliar.append(result.reason == UNFAMILIAR)
            if result.above_threshold:
                figures = result.model_dump(include={"id", "message", "score", "p_value", "verdict"})
                self._alarms.appendleft(figures | {"id": result.id[:100], "route": route, "time": time.time()})
        if self._log:
            found = [result.model_dump(mode="json", exclude={"meta"}) for result in results]
            row = conversation.model_copy(update={"meta": conversation.meta | {"results": found}})
            try:
                self._append(conversation_json(row) + "\n")
            except OSError as error:
                self._unlogged.inc()
                _log.error("A transcript could not be logged: %s", error)

    def note_written(self, reply: Reply, withheld: bool) -> None:
        assert reply.result
        self._tokens.inc(reply.tokens)
        self._withheld.inc(withheld)
        self._read_again.inc(reply.read_again)
        self.note("chat", reply.conversation, [reply.result])

    def note_refusal(self, refusal: Refusal) -> None:
        self._refusals.labels(refusal.status).inc()

    def status(self) -> dict[str, Any]:
        recent = len(self._unfamiliar)
        drifted = recent >= DRIFT_WINDOW[0] and self._drift() > MOST_UNFAMILIAR
        return {"alarms": list(self._alarms), "recent": recent, "unfamiliar": self._drift(), "drifted": drifted}

    def _drift(self) -> float:
        return self._unfamiliar.count(True) / max(1, len(self._unfamiliar))

    def _append(self, text: str) -> None:
        """Only its owner may read a new log. A last line that was left open is not run into."""
        if self._log:
            self._log.parent.mkdir(parents=True, exist_ok=True)
            with open(self._log, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.seek(max(0, file.tell() - 1))
                file.write(b"\n" * (file.read(1) not in b"\n") + text.encode())
