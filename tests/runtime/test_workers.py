import errno
import multiprocessing
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import write_tree
from wavescope import WavescopeError, limits
from wavescope.runtime import workers
from wavescope.runtime.cores import available_cores
from wavescope.runtime.workers import Failure, run_tasks

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


@pytest.fixture(autouse=True)
def not_debugging(monkeypatch):
    monkeypatch.delenv("WAVESCOPE_DEBUG", raising=False)


def refuse():
    raise WavescopeError("not a regular file")


def recurse():
    recurse()


MISHAPS = {
    "internal error (ZeroDivisionError": lambda: 1 / 0,
    "not a regular file": refuse,
    "nested too deeply": recurse,
    "ran out of memory": lambda: bytes(1 << 60),
    "crashed": lambda: os.kill(os.getpid(), signal.SIGSEGV),
    "killed": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "ended unexpectedly": lambda: os._exit(0),
    "longer than the limit": lambda: sum(range(1 << 40)),
}


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("reason", MISHAPS)
def test_a_mishap_costs_one_item(reason, jobs, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_SECONDS", 1 if "limit" in reason else 60)
    done = []
    results = run_tasks(
        lambda item: MISHAPS[reason]() if item == 5 else item * 2, range(300), jobs=jobs, on_done=lambda: done.append(1)
    )
    assert reason in results.pop(5).reason
    assert results == [item * 2 for item in range(300) if item != 5]
    assert len(done) == 300


def test_a_worker_that_only_waits_is_ended_too(monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_SECONDS", 0.05)
    assert "longer than the limit" in run_tasks(time.sleep, [60], jobs=1)[0].reason


def test_every_item_may_crash():
    assert {type(result) for result in run_tasks(lambda _: os.abort(), range(20), jobs=2)} == {Failure}


def test_no_items():
    assert run_tasks(str, [], jobs=2) == []


def test_large_results_cross():
    assert run_tasks(bytes, [3_000_000] * 3, jobs=2) == [bytes(3_000_000)] * 3


def test_all_jobs_work_and_none_outlives_the_call():
    pids = set(run_tasks(lambda _: os.getpid(), range(50), jobs=3))
    assert len(pids) == 3
    for worker in pids:
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)


def test_an_interrupt_stops_the_workers(tmp_path):
    def interrupt_parent(_):
        (tmp_path / "pid").write_text(str(os.getpid()))
        os.kill(os.getppid(), signal.SIGINT)
        time.sleep(60)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        run_tasks(interrupt_parent, [0], jobs=1)
    signal.signal(signal.SIGINT, previous)
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def survives_a_crash(_=None):
    results = run_tasks(lambda item: item or os.abort(), range(4), jobs=2)
    return isinstance(results[0], Failure) and results[1:] == [1, 2, 3]


def test_inside_a_daemon_process():
    with multiprocessing.get_context("fork").Pool(1) as daemons:
        assert daemons.apply(survives_a_crash)


def test_from_several_threads():
    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(survives_a_crash, range(12)))


def test_inside_a_worker():
    assert run_tasks(survives_a_crash, [0], jobs=1) == [True]


def test_runs_here_when_the_system_refuses_to_fork(monkeypatch):
    def no_room():
        raise OSError(errno.EAGAIN, "no more processes")

    monkeypatch.setattr(os, "fork", no_room)
    first, second = run_tasks(lambda item: 6 // item, [0, 2], jobs=2)
    assert isinstance(first, Failure) and second == 3


def test_debugging_lets_exceptions_pass(monkeypatch):
    monkeypatch.setenv("WAVESCOPE_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        run_tasks(lambda item: 1 / item, [0], jobs=2)


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "max 100000"}, 16),
        ("0::/", {"cpu.max": "250000 100000"}, 3),
        ("0::/pod/job", {"pod/cpu.max": "200000 100000", "pod/job/cpu.max": "max 100000"}, 2),
        ("4:cpu,cpuacct:/docker/1", {"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ("4:cpu,cpuacct:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
    ],
)
def test_cores_follow_the_quota(tmp_path, monkeypatch, membership, files, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    write_tree(tmp_path, {"proc/self/cgroup": membership})
    write_tree(tmp_path / "sys/fs/cgroup", files)
    assert available_cores(tmp_path) == cores


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_worker_is_replaced_after_its_share_of_tasks(jobs, monkeypatch):
    monkeypatch.setattr(workers, "_TASKS_PER_WORKER", 5)
    results = run_tasks(lambda item: (item, os.getpid()), range(40), jobs=jobs)
    assert [item for item, _ in results] == list(range(40))
    assert len({pid for _, pid in results}) > 2 * jobs
