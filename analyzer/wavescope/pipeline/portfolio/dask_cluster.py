"""One Dask task for each repository. If a worker is lost, the scheduler gives its tasks to another."""

import logging
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from time import monotonic, sleep
from typing import Any

from wavescope.errors import WavescopeError
from wavescope.pipeline.portfolio.task import Outcome, Task, run_task

_CONNECT_SECONDS = 10
_CHECK_SECONDS = 5


def run_on_cluster(
    tasks: Sequence[Task], jobs: int, address: str, notify: Callable[[str], None]
) -> Generator[tuple[Task, Outcome], None, None]:
    """Outcomes as they come. Each task uses `jobs` processes on its worker."""
    with _without_logging(), _connect(address) as client:
        pending = {client.submit(run_task, task, jobs, pure=False): task for task in tasks}
        starved = False
        while pending:
            finished = _finished(list(pending))
            for future in finished:
                yield pending.pop(future), _outcome(future)
                future.release()
            was_starved, starved = starved, not finished and _lacks_workers(client)
            if starved and not was_starved:
                notify(f"the scheduler at {address} has no workers; waiting for one")


@contextmanager
def _without_logging() -> Iterator[None]:
    """Dask logs a traceback for each failure that we report in one line."""
    earlier = logging.root.manager.disable
    if os.environ.get("WAVESCOPE_DEBUG") != "1":
        logging.disable()
    try:
        yield
    finally:
        logging.disable(earlier)


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError as error:
        raise WavescopeError("--scheduler needs Dask: in your clone of wavescope, run pip install '.[dask]'") from error
    library: Any = distributed  # it is typed only in part
    try:
        return library.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise WavescopeError(f"cannot reach a Dask scheduler at {address}: {error}") from error


def _finished(futures: list[Any]) -> list[Any]:
    """Those that are done, after waiting a while for the first."""
    deadline = monotonic() + _CHECK_SECONDS
    while not (done := [future for future in futures if future.done()]) and monotonic() < deadline:
        sleep(0.05)
    return done


def _lacks_workers(client: Any) -> bool:
    try:
        return not client.nthreads()
    except Exception:  # the scheduler is gone, which the client tells by cancelling the tasks
        return False


def _outcome(future: Any) -> Outcome:
    from distributed import KilledWorker

    try:
        outcome: Outcome = future.result()
    except KilledWorker:
        return Outcome(error="each Dask worker that took it died")
    except CancelledError:
        return Outcome(error="its task was cancelled, or the Dask scheduler was lost")
    except Exception as error:
        detail = str(error).strip().partition("\n")[0]
        return Outcome(error=f"its Dask task failed ({type(error).__name__}: {detail})")
    return outcome
