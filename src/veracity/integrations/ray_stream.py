"""One run of Ray Data that takes jobs for as long as it is open.

Ray Data cannot read from an iterator in the driver, and each run starts its actors anew. So the driver posts
numbered jobs on a board, and the data set is the stream of their numbers. Ray may replay any part of that stream
after a failure, and gets the same jobs. Only the workers import torch.
"""

import asyncio
import pickle
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import lru_cache
from itertools import count, islice
from typing import Any

import pyarrow as pa
import ray
import ray.data
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from veracity.errors import VeracityError
from veracity.integrations.ray_cluster import Share, cause_of

JOBS_A_WORKER = 4
"""Jobs under way, which bound the driver's memory."""
ATTEMPTS = 4
"""A job that kills every worker it meets must not do so for ever."""


class Stream:
    """Runs `work(state, item)` on workers that each call `start` once for their state."""

    def __init__(self, start: Callable[[], Any], share: Share) -> None:
        here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
        self._board: Any = ray.remote(_Board).options(num_cpus=0, scheduling_strategy=here).remote()
        self._ahead = JOBS_A_WORKER * share.workers
        self._numbers = count()
        self._awaited: dict[int, bytes | None] = {}
        self._rows = _run(self._board, start, share)

    def map(self, work: Callable[[Any, Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """One result for each item, in order."""
        shared, stream, posted = ray.put(work), iter(items), deque[int]()
        try:
            while True:
                for item in islice(stream, self._ahead - len(posted)):
                    posted.append(number := next(self._numbers))
                    self._awaited[number] = None
                    self._board.post.remote(number, (shared, ray.put(item)))
                if not posted:
                    return
                result = self._wait(posted[0])
                del self._awaited[posted.popleft()]
                if isinstance(result, Exception):
                    raise result
                yield result
        finally:
            for number in posted:
                del self._awaited[number]

    def close(self) -> None:
        self._rows.close()
        ray.kill(self._board)

    def _wait(self, wanted: int) -> Any:
        while (result := self._awaited[wanted]) is None:
            try:
                number, found = next(self._rows)
            except StopIteration:
                raise VeracityError("these Ray workers have stopped: start new ones") from None
            except (ray.exceptions.RayError, ray.exceptions.UserCodeException) as error:
                raise VeracityError(f"the Ray job failed, and Ray's logs say more: {cause_of(error)}") from error
            self._board.remove.remote(number)
            if number in self._awaited and self._awaited[number] is None:
                self._awaited[number] = found
        return pickle.loads(result)


def _run(board: Any, start: Callable[[], Any], share: Share) -> Generator[tuple[int, bytes]]:
    context = ray.data.DataContext.get_current().copy()
    context.target_max_block_size = 1  # each row leaves at once, as a block of its own
    context._max_num_blocks_in_streaming_gen_buffer = None  # or only two numbers pass in each scheduling step
    context.execution_no_progress_timeout_s = -1  # the workers idle while the driver fits a probe
    context.issue_detectors_config.detectors = []
    context.enable_progress_bars = context.print_on_execution_start = False
    with ray.data.DataContext.current(context):
        seed: Any = ray.data.from_items([0])
        numbers = seed.map_batches(_numbers, fn_args=[board], batch_size=None, num_cpus=0)
        results = numbers.map_batches(
            _Worker,
            fn_constructor_args=[board, start],
            batch_size=None,
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(size=share.workers),
            num_cpus=share.cores,
            num_gpus=share.gpus,
        )
    # Prefetching would hold a result back until the next one came.
    for batch in results.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0):
        yield from ((row["number"], row["result"]) for row in batch.to_pylist())


class _Board:
    def __init__(self) -> None:
        self._jobs: dict[int, Any] = {}
        self._attempts = Counter[int]()
        self._posted = 0
        self._changed = asyncio.Condition()

    async def post(self, number: int, job: Any) -> None:
        async with self._changed:
            await self._changed.wait_for(lambda: self._posted == number)
            self._jobs[number], self._posted = job, number + 1
            self._changed.notify_all()

    async def wait(self, number: int) -> None:
        async with self._changed:
            await self._changed.wait_for(lambda: self._posted > number)

    async def take(self, number: int) -> tuple[Any, int]:
        """The job, which stays on the board, and the times that it has been taken."""
        self._attempts[number] += 1
        return self._jobs.get(number), self._attempts[number]

    async def remove(self, number: int) -> None:
        self._jobs.pop(number, None)
        del self._attempts[number]


def _numbers(_: object, board: Any) -> Iterator[pa.Table]:
    for number in count():
        ray.get(board.wait.remote(number))
        yield pa.table({"number": [number]})


class _Worker:
    """A user's errors travel as results: raised here, they would end the run, wrapped in Ray's traceback."""

    def __init__(self, board: Any, start: Callable[[], Any]) -> None:
        self._board = board
        self._work: Callable[[Any], Any] = lru_cache(maxsize=1)(ray.get)
        try:
            self._state = start()
        except (VeracityError, OSError) as error:
            self._state = error

    def __call__(self, batch: pa.Table) -> pa.Table:
        results = [pickle.dumps(self._do(number)) for number in batch["number"].to_pylist()]
        return batch.append_column("result", pa.array(results, pa.large_binary()))

    def _do(self, number: int) -> Any:
        if isinstance(self._state, Exception):
            return self._state
        job, attempt = ray.get(self._board.take.remote(number))
        if job is None:  # a replay of a job whose result has arrived
            return None
        if attempt > ATTEMPTS:
            return VeracityError(
                f"Ray's workers died {ATTEMPTS} times on the same rows: if memory ran out, use fewer with --ray-workers"
            )
        work, item = job
        try:
            return self._work(work)(self._state, ray.get(item))
        except (VeracityError, OSError) as error:
            return error
