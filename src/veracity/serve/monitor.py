"""The one thread that runs the model. Replies join and leave its batch between tokens, and scans run in between."""

import logging
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from queue import SimpleQueue
from threading import Thread

from veracity.data.conversation import Message
from veracity.detector.detector import Detector
from veracity.errors import VeracityError
from veracity.model.model import Model
from veracity.model.stepper import Draft, Stepper
from veracity.serve.jobs import Chat, Ended, Job, Refusal, Scan, Started, Wrote
from veracity.serve.reply import Reply, Scribe
from veracity.serve.settings import ServeOptions
from veracity.serve.traffic import Traffic

_log = logging.getLogger(__name__)


class Monitor:
    def __init__(self, detector: Detector, model: Model, options: ServeOptions) -> None:
        detector.check(model)
        self.detector, self.model, self.options = detector, model, options
        self._scribe = Scribe(detector, model)
        self._stepper = Stepper(model, self._scribe.view.taps)
        self._inbox: SimpleQueue[Job | None] = SimpleQueue()
        self._open: set[Job] = set()
        self._waiting: deque[Chat] = deque()
        self._writing: dict[Draft, tuple[Chat, int, Reply]] = {}
        self.traffic = Traffic(options.log, open_requests=lambda: len(self._open))

    def submit(self, job: Job) -> None:
        if len(self._open) >= self.options.queue:
            raise Refusal(429, f"the queue is full at {self.options.queue:,} requests: try again soon", "queue_full")
        self._open.add(job)
        self._inbox.put(job)

    def release(self, job: Job) -> None:
        """Free a job's place, whether it was answered or its client left."""
        job.cancelled = True
        self._open.discard(job)

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = Thread(target=self._work, name="model", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._inbox.put(None)
            thread.join()

    def _work(self) -> None:
        while True:
            idle = not (self._writing or self._waiting)
            arrived = [self._inbox.get() for _ in range(max(idle, self._inbox.qsize()))]
            if None in arrived:
                return
            self._waiting.extend(job for job in arrived if isinstance(job, Chat))
            self._scan([job for job in arrived if isinstance(job, Scan) and not job.cancelled])
            self._drop_cancelled()
            self._admit()
            self._step()

    def _scan(self, jobs: list[Scan]) -> None:
        """Together, so that they share their prefixes. If that fails, each shows its own fault."""
        if not jobs:
            return
        try:
            results = iter(list(self.detector.scan(self.model, [row for job in jobs for row in job.rows])))
        except Exception as error:
            for job in jobs:
                self._scan([job]) if jobs[1:] else _fail(job, error)
            return
        for job in jobs:
            found = {i: list(islice(results, len(row.replies))) for i, row in enumerate(job.rows)}
            for i, row in enumerate(job.rows):
                self.traffic.note("scan", row, found[i])
            job.tell([result for own in found.values() for result in own])

    def _drop_cancelled(self) -> None:
        self._waiting = deque(job for job in self._waiting if not job.cancelled)
        for draft in [draft for draft, (job, _, _) in self._writing.items() if job.cancelled]:
            self._remove(draft)

    def _admit(self) -> None:
        drafts: list[Draft] = []
        while self._waiting and len(self._writing) < self.options.batch:
            job = self._waiting.popleft()
            try:
                drafts += self._start(job)
            except Exception as error:
                _fail(job, error)
        self._stepper.add(drafts)

    def _start(self, job: Chat) -> list[Draft]:
        context = job.context.model_copy(update={"messages": (*job.context.messages, Message(role="assistant"))})
        prompt = self.model.locator.prompt(context)
        if isinstance(prompt, str):
            code = "context_length_exceeded" if "longer than" in prompt else "invalid_messages"
            raise Refusal(400, prompt, code, "messages")
        drafts = Draft.all_for(prompt, job.sampling)
        for choice, draft in enumerate(drafts):
            self._writing[draft] = job, choice, Reply(self._scribe, context, draft, job.stops)
        job.tell(Started(len(prompt)))
        return drafts

    def _step(self) -> None:
        if not self._writing:
            return
        try:
            for draft in self._stepper.step():
                self._advance(*self._writing[draft])
        except Exception as error:  # the batch is lost, but the server goes on
            for job in {job for job, _, _ in self._writing.values()}:
                _fail(job, error)
            self._writing, self._stepper = {}, Stepper(self.model, self._scribe.view.taps)

    def _advance(self, job: Chat, choice: int, reply: Reply) -> None:
        sent = 0 if self.options.blocks else len(reply.text)
        reply.advance()
        result, withheld = reply.result, self.options.blocks
        if result:
            withheld = self.options.withholds(result, reply.text)
        if reply.text[sent:] and not withheld:
            job.tell(Wrote(choice, reply.text[sent:]))
        if result and reply.finish_reason:
            self._remove(reply.draft)
            self.traffic.note_written(reply, withheld)
            if withheld:  # passages quote the reply
                job.tell(Ended(choice, "content_filter", reply.tokens, result.model_copy(update={"passages": ()})))
            else:
                job.tell(Ended(choice, reply.finish_reason, reply.tokens, result))

    def _remove(self, draft: Draft) -> None:
        self._stepper.remove(draft)
        del self._writing[draft]


def _fail(job: Job, error: Exception) -> None:
    if isinstance(error, Refusal):
        job.tell(error)
        return
    _log.error("A request failed", exc_info=error)
    cause = str(error) if isinstance(error, VeracityError) else "the server failed: see its log"
    job.tell(Refusal(500, cause, "server_error"))
