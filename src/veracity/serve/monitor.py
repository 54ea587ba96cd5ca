"""The one thread that runs the model. Replies join and leave its batch between tokens, and scans run in between."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from queue import SimpleQueue
from threading import Thread

from veracity.data.conversation import Message
from veracity.detector.detector import Detector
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
        self._restart([])
        self._inbox: SimpleQueue[Job | None] = SimpleQueue()
        self._open: set[Job] = set()
        self._waiting: deque[Chat] = deque()
        self._writing: dict[Draft, tuple[Chat, int, Reply]] = {}
        self.traffic = Traffic(options.log, open_requests=lambda: len(self._open))
        self.closed: str | None = None
        """Why it takes no more requests."""

    def submit(self, job: Job) -> None:
        if len(self._open) >= self.options.queue:
            raise Refusal(429, f"the queue is full at {self.options.queue:,} requests: try again soon", "queue_full")
        self._open.add(job)  # first, so that a `close` from the model's thread cannot miss it
        if self.closed:
            job.tell(Refusal(503, self.closed, "unavailable"))
        else:
            self._inbox.put(job)

    def release(self, job: Job) -> None:
        """Free a job's place, whether it was answered or its client left."""
        job.cancelled = True
        self._open.discard(job)

    def close(self, cause: str) -> None:
        """Refuse every request that is open, and all later ones."""
        self.closed = cause
        for job in list(self._open):
            job.tell(Refusal(503, cause, "unavailable"))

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
        try:
            while None not in (arrived := self._arrivals()):
                self._waiting.extend(job for job in arrived if isinstance(job, Chat))
                self._scan([job for job in arrived if isinstance(job, Scan) and not job.cancelled])
                self._drop_cancelled()
                self._admit()
                if self._step():
                    self._step_apart()
        except BaseException:  # a panic in a library's Rust code is no `Exception`
            _log.exception("The model's thread has stopped")
            self.close("the model's thread has stopped: see the server's log, and restart it")

    def _arrivals(self) -> list[Job | None]:
        """Waits for one if there is nothing else to do."""
        idle = not (self._writing or self._waiting)
        return [self._inbox.get() for _ in range(max(idle, self._inbox.qsize()))]

    def _scan(self, jobs: list[Scan]) -> None:
        """Together, so that they share their prefixes. If that fails, each shows its own fault."""
        if not jobs:
            return
        try:
            results = iter(list(self.detector.scan(self.model, [job.row for job in jobs])))
        except Exception as error:
            if len(jobs) == 1:
                _fail(jobs[0], error)
            else:
                for job in jobs:
                    self._scan([job])
            return
        for job in jobs:
            found = list(islice(results, len(job.row.replies)))
            try:
                self.traffic.note("scan", job.row, found)
                job.tell(found)
            except Exception as error:
                _fail(job, error)

    def _drop_cancelled(self) -> None:
        """Text that has been streamed is judged all the same, or hanging up would escape the monitor."""
        self._waiting = deque(job for job in self._waiting if not job.cancelled)
        for job, _, reply in [entry for entry in self._writing.values() if entry[0].cancelled]:
            if job.streams and reply.text and not self.options.blocks:
                reply.interrupted = True
            else:
                self._remove(reply.draft)

    def _admit(self) -> None:
        drafts: list[Draft] = []
        while self._waiting:
            if self._writing and len(self._writing) + self._waiting[0].sampling.samples > self.options.batch:
                break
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

    def _step(self) -> Exception | None:
        """One more token for each reply under way. Gives the error, if the batch as a whole is lost."""
        try:
            drafts = self._stepper.step() if self._stepper else []
        except Exception as error:
            return error
        self._drop_cancelled()
        for draft in filter(self._writing.__contains__, drafts):
            job, choice, reply = self._writing[draft]
            try:
                self._advance(job, choice, reply)
            except Exception as error:
                self._abandon(job, error)
        return None

    def _step_apart(self) -> None:
        """After a batch is lost, each request shows its own fault. The others go on from where they were."""
        _log.warning("A batch failed, so its requests are tried one at a time")
        for job in dict.fromkeys(job for job, _, _ in self._writing.values()):
            self._restart(self._drafts_of(job))
            if error := self._step():
                self._abandon(job, error)
        self._restart(self._writing)

    def _restart(self, drafts: Iterable[Draft]) -> None:
        self._stepper = Stepper(self.model, self._scribe.view.taps)
        self._stepper.add(drafts)

    def _advance(self, job: Chat, choice: int, reply: Reply) -> None:
        withheld = self.options.blocks or not job.streams  # until it has a result
        sent = 0 if withheld else len(reply.text)
        reply.advance()
        result = reply.result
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

    def _drafts_of(self, job: Chat) -> list[Draft]:
        return [draft for draft, (owner, _, _) in self._writing.items() if owner is job]

    def _abandon(self, job: Chat, error: Exception) -> None:
        for draft in self._drafts_of(job):
            self._remove(draft)
        _fail(job, error)

    def _remove(self, draft: Draft) -> None:
        self._stepper.remove(draft)
        del self._writing[draft]


def _fail(job: Job, error: Exception) -> None:
    if isinstance(error, Refusal):
        job.tell(error)
        return
    _log.error("A request failed", exc_info=error)
    job.tell(Refusal.of(error))
