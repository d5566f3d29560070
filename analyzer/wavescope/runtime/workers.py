"""Runs one function over many items, so that whatever goes wrong with an item costs that item alone.

Even one job runs in a forked worker: a fork takes milliseconds, and nothing less survives a crash in a parser.
What the function memoizes is therefore lost with the worker; load shared tables before the call.
"""

import os
import pickle
import selectors
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import TypeVar

from wavescope import limits
from wavescope.errors import WavescopeError

Item = TypeVar("Item")
Result = TypeVar("Result")

_LARGEST_BATCH = 64
_TASKS_PER_WORKER = 500  # a worker slowly copies the memory that it shares with us, so it is replaced
_BATCHES_PER_JOB = 8  # of what is left, so batches shrink toward the end and the workers finish together


@dataclass(frozen=True)
class Failure:
    reason: str


def run_tasks(
    function: Callable[[Item], Result], items: Sequence[Item], *, jobs: int, on_done: Callable[[], None] = lambda: None
) -> list[Result | Failure]:
    """The result for each item, in order. Each has the time that one file may take."""
    results: dict[int, Result | Failure] = {}
    with closing(finished_tasks(function, items, jobs, limits.MAX_FILE_SECONDS, _TASKS_PER_WORKER)) as finished:
        for index, result in finished:
            results[index] = result
            on_done()
    return [results[index] for index in range(len(items))]


def finished_tasks(
    function: Callable[[Item], Result], items: Sequence[Item], jobs: int, seconds: int, tasks_per_worker: int
) -> Generator[tuple[int, Result | Failure], None, None]:
    """Indices and results as they come. `function` may be a closure; its results must be picklable.

    0 `seconds` is no limit. With WAVESCOPE_DEBUG=1 everything runs in this process and exceptions pass, for debuggers
    and profilers.
    """
    debugging = os.environ.get("WAVESCOPE_DEBUG") == "1"

    def attempt(index: int) -> Result | Failure:
        try:
            return function(items[index])
        except WavescopeError as error:
            return Failure(str(error))
        except Exception as error:
            if debugging:
                raise
            return Failure(_describe(error))

    pending = deque(range(len(items)))
    if hasattr(os, "fork") and not debugging:
        yield from _in_workers(attempt, pending, max(1, jobs), seconds, tasks_per_worker)
    for index in pending:  # left over only where no worker can be started
        yield index, attempt(index)


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "ran out of memory"
    if isinstance(error, RecursionError):
        return "nested too deeply to analyse"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    detail = str(error).partition("\n")[0][:200].encode("utf-8", "backslashreplace").decode()
    return f"internal error ({type(error).__name__}: {detail})"


def _in_workers(
    task: Callable[[int], Result], pending: deque[int], jobs: int, seconds: int, tasks_per_worker: int
) -> Generator[tuple[int, Result | Failure], None, None]:
    """Empties `pending`, unless the system refuses to fork."""
    from wavescope.runtime.forked import ForkedWorker, WorkerLost

    def next_batch() -> list[int]:
        size = min(_LARGEST_BATCH, tasks_per_worker, -(-len(pending) // (jobs * _BATCHES_PER_JOB)))
        return [pending.popleft() for _ in range(size)]

    with selectors.DefaultSelector() as selector, ExitStack() as cleanup:
        while True:
            while pending and len(selector.get_map()) < jobs:
                worker = cleanup.enter_context(closing(ForkedWorker(task, seconds)))
                if not worker.start():
                    break
                selector.register(worker, selectors.EVENT_READ, worker)
                worker.assign(next_batch())
            if not selector.get_map():
                return
            for ready, _ in selector.select():
                worker, batch = ready.data, ready.data.batch
                try:
                    reply = worker.receive()
                except WorkerLost as lost:
                    selector.unregister(worker)
                    worker.close()
                    pending.extendleft(index for index in reversed(batch) if index != lost.index)
                    yield lost.index, Failure(lost.reason)
                    continue
                if pending and worker.assigned < tasks_per_worker:
                    worker.assign(next_batch())  # first, so that it works while we unpack
                else:
                    selector.unregister(worker)
                    worker.close()
                yield from zip(batch, map(pickle.loads, reply), strict=True)
