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
from functools import cache
from typing import TypeVar

from wavescope.errors import WavescopeError
from wavescope.runtime.cores import available_cores
from wavescope.runtime.stack import with_roomy_stack

__all__ = ["Failure", "available_cores", "run_tasks"]

Item = TypeVar("Item")
Result = TypeVar("Result")

_LARGEST_BATCH = 64
_TASKS_PER_WORKER = 500  # a worker slowly copies the memory that it shares with us, so it is replaced
_BATCHES_PER_JOB = 8  # of what is left, so batches shrink toward the end and the workers finish together


@dataclass(frozen=True)
class Failure:
    reason: str


def run_tasks(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    jobs: int,
    on_done: Callable[[], None] | None = None,
    meanwhile: Callable[[], object] = lambda: None,
) -> list[Result | Failure]:
    """The result for each item, in order. `function` may be a closure; its results must be picklable.

    `meanwhile` is called once, in this process: as one of several jobs, or at the end.
    With WAVESCOPE_DEBUG=1 everything runs in this process and exceptions pass, for debuggers and profilers.
    """
    debugging = os.environ.get("WAVESCOPE_DEBUG") == "1"

    def attempt(index: int) -> Result | Failure:
        try:
            return with_roomy_stack(lambda: function(items[index]))
        except WavescopeError as error:
            return Failure(str(error))
        except Exception as error:
            if debugging:
                raise
            return Failure(_describe(error))

    outcomes: dict[int, Result | Failure] = {}

    def record(index: int, outcome: Result | Failure) -> None:
        outcomes[index] = outcome
        if on_done:
            on_done()

    pending = deque(range(len(items)))
    meanwhile = cache(meanwhile)  # so that only its first call counts
    if hasattr(os, "fork") and not debugging:
        with closing(_in_workers(attempt, pending, max(1, jobs), meanwhile)) as finished:
            for index, outcome in finished:
                record(index, outcome)
    for index in pending:  # left over only where no worker can be started
        record(index, attempt(index))
    meanwhile()
    return [outcomes[index] for index in range(len(items))]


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
    task: Callable[[int], Result], pending: deque[int], jobs: int, meanwhile: Callable[[], object]
) -> Generator[tuple[int, Result | Failure], None, None]:
    """Empties `pending`, unless the system refuses to fork."""
    from wavescope.runtime.forked import ForkedWorker, WorkerLost

    def next_batch() -> list[int]:
        size = min(_LARGEST_BATCH, -(-len(pending) // (jobs * _BATCHES_PER_JOB)))
        return [pending.popleft() for _ in range(size)]

    with selectors.DefaultSelector() as selector, ExitStack() as cleanup:

        def keep_busy(workers: int) -> None:
            while pending and len(selector.get_map()) < workers:
                worker = cleanup.enter_context(closing(ForkedWorker(task)))
                if not worker.start():
                    break
                selector.register(worker, selectors.EVENT_READ, worker)
                worker.assign(next_batch())

        # With many items, a worker would sit idle through most of it, and hold a copy of the memory that it changes.
        if jobs > 1 and len(pending) <= _TASKS_PER_WORKER:
            keep_busy(jobs - 1)
            meanwhile()
        while True:
            keep_busy(jobs)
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
                if pending and worker.assigned < _TASKS_PER_WORKER:
                    worker.assign(next_batch())  # first, so that it works while we unpack
                else:
                    selector.unregister(worker)
                    worker.close()
                yield from zip(batch, map(pickle.loads, reply), strict=True)
