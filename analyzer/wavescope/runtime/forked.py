"""One worker process, with a pipe of its own, so that its death is laid to exactly the item that it had.

Pools whose workers share a pipe, such as Pebble's, sometimes blame another item or lose one. The worker is forked
directly, since `multiprocessing` refuses to start one inside a daemon.
"""

import faulthandler
import gc
import mmap
import os
import pickle
import resource
import signal
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import NoReturn

# A worker that held another's connection open would hide that one's end. The lock keeps this true across threads.
_FORK_LOCK = threading.Lock()
_PARENT_ENDS: set[Connection] = set()
_LONGEST_WAIT = 10  # times the limit, which is on CPU time so that a busy machine changes no verdict


class WorkerLost(Exception):
    def __init__(self, index: int, reason: str) -> None:
        self.index = index
        self.reason = reason


class ForkedWorker:
    """Takes a batch of indices and answers with `task`'s results, each pickled alone so that a bad one is known."""

    def __init__(self, task: Callable[[int], object], seconds: int) -> None:
        self.batch: list[int] = []
        self.assigned = 0  # tasks, so far
        self._task = task
        self._seconds = seconds  # for each task; 0 is no limit
        self._pid = 0
        self._connection: Connection
        self._position: mmap.mmap  # within the batch; shared, so that it outlives the worker

    def start(self) -> bool:
        """False if the system has no room for another process."""
        # Ctrl-C waits until the worker ignores it and we know whom to stop.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            with _FORK_LOCK:
                self._fork()
        except OSError:
            return False
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return True

    def fileno(self) -> int:
        return self._connection.fileno()

    def assign(self, batch: list[int]) -> None:
        self.batch = batch
        self.assigned += len(batch)
        self._position[0] = 0
        with suppress(OSError):  # if it has died, `receive` tells
            self._connection.send(batch)

    def receive(self) -> list[bytes]:
        try:
            return list(self._connection.recv())
        except (EOFError, OSError):
            raise WorkerLost(self.batch[self._position[0]], _cause_of_death(self._stop(), self._seconds)) from None

    def close(self) -> None:
        self._stop()
        with _FORK_LOCK:
            if hasattr(self, "_connection"):
                _PARENT_ENDS.discard(self._connection)
                self._connection.close()

    def _stop(self) -> int:
        """Ends the process if it still runs, and returns its wait status."""
        pid, self._pid = self._pid, 0
        if pid:
            with suppress(ProcessLookupError, ChildProcessError):  # a host that ignores SIGCHLD reaps it for us
                os.kill(pid, signal.SIGKILL)
                return os.waitpid(pid, 0)[1]
        return 0

    def _fork(self) -> None:
        self._position = mmap.mmap(-1, 1)
        self._connection, child_end = Pipe()
        _PARENT_ENDS.add(self._connection)
        parent = os.getpid()
        with child_end, warnings.catch_warnings():
            # Python warns of locks that other threads hold. Should one stall a worker, the time limit ends it.
            warnings.simplefilter("ignore", DeprecationWarning)
            self._pid = os.fork()
            if self._pid == 0:
                self._serve(child_end, parent)

    def _serve(self, connection: Connection, parent: int) -> NoReturn:
        try:
            _detach_from_host()
            while True:
                results = []
                for position, index in enumerate(connection.recv()):
                    if os.getppid() != parent:
                        raise SystemExit
                    self._position[0] = position
                    # A timer's signal ends the process even in the middle of C code.
                    signal.setitimer(signal.ITIMER_PROF, self._seconds)
                    signal.setitimer(signal.ITIMER_REAL, self._seconds * _LONGEST_WAIT)
                    results.append(pickle.dumps(self._task(index), pickle.HIGHEST_PROTOCOL))
                for timer in (signal.ITIMER_PROF, signal.ITIMER_REAL):
                    signal.setitimer(timer, 0)
                connection.send(results)
        finally:
            os._exit(1)  # never back into the host's code, exit handlers or buffers


def _detach_from_host() -> None:
    gc.freeze()  # a collection would copy every inherited page
    for connection in _PARENT_ENDS:
        connection.close()
    _PARENT_ENDS.clear()
    _FORK_LOCK.release()
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file could land in the audited tree


def _cause_of_death(status: int, seconds: int) -> str:
    number = os.WTERMSIG(status) if os.WIFSIGNALED(status) else 0
    if number in (signal.SIGALRM, signal.SIGPROF):
        return f"took longer than the limit of {seconds} s"
    if number == signal.SIGKILL:
        return "its worker was killed, perhaps for lack of memory"
    return f"its worker crashed ({signal.strsignal(number)})" if number else "its worker ended unexpectedly"
