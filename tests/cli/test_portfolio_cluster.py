"""`portfolio --scheduler` against a real Dask scheduler and two workers on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from cli.trees import FAULTY, WAVESCOPE

distributed = pytest.importorskip("distributed", reason="needs the dask extra")
pytestmark = pytest.mark.usefixtures("workspace")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def stop(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@pytest.fixture
def start():
    """Starts a process in a group of its own, which ends with the test."""
    with ExitStack() as running:

        def start(*command, output=subprocess.DEVNULL):
            process = subprocess.Popen(command, stdout=output, stderr=output, text=True, start_new_session=True)
            running.enter_context(process)
            running.callback(stop, process)
            return process

        yield start


def start_dask(start, role, *arguments):
    loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    return start(sys.executable, "-m", "dask", role, *arguments, *loopback)


@pytest.fixture
def scheduler(start):
    """Its process and its address."""
    process = start_dask(start, "scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
    file = Path("scheduler.json")
    wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    return process, json.loads(file.read_text())["address"]


def test_a_worker_killed_midway_loses_nothing(start, scheduler, wavescope):
    repositories = [f"repository{index}" for index in range(6)]
    for index, name in enumerate(repositories):
        Path(name).mkdir()
        for file in range(5 + index):
            Path(name, f"{file}.cu").write_text("".join(FAULTY.replace("count", f"c{file}_{n}") for n in range(10)))
    _, address = scheduler
    flags = "--nthreads", "1", "--no-nanny", "--local-directory", "dask"
    workers = {name: start_dask(start, "worker", address, "--name", name, *flags) for name in ("doomed", "survivor")}
    arguments = "portfolio", *repositories, "missing", "--no-cache", "--format", "json"

    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        doomed = next(key for key, info in client.scheduler_info()["workers"].items() if info["name"] == "doomed")
        command = start(*WAVESCOPE, *arguments, "--scheduler", address, output=subprocess.PIPE)
        wait_for(lambda: client.processing()[doomed])
        stop(workers["doomed"])
        out, err = command.communicate(timeout=300)
        removal = next(event for _, event in client.get_events(doomed) if event["action"] == "remove-worker")

    assert removal["processing-tasks"], "the worker was idle when it was killed"
    assert (command.returncode, out, err) == wavescope(*arguments)
    assert [bool(repository["error"]) for repository in json.loads(out)["repositories"]] == [False] * 6 + [True]


def test_no_workers_is_said_and_a_lost_scheduler_is_an_error(start, scheduler):
    process, address = scheduler
    command = start(*WAVESCOPE, "portfolio", "clean", "--scheduler", address, output=subprocess.PIPE)
    assert "has no workers" in command.stderr.readline()
    stop(process)
    _, err = command.communicate(timeout=120)
    assert command.returncode == 2
    assert "the Dask scheduler was lost" in err
    assert all(line.startswith("wavescope: ") for line in err.splitlines())


def test_an_unreachable_scheduler_is_one_line(wavescope, monkeypatch):
    monkeypatch.setattr("wavescope.pipeline.portfolio.dask_cluster._CONNECT_SECONDS", 1)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{not_listening.getsockname()[1]}"
        code, _, err = wavescope("portfolio", "clean", "--scheduler", address)
    assert (code, err.count("\n")) == (2, 1)
    assert f"cannot reach a Dask scheduler at {address}" in err


def test_without_dask_the_error_names_the_extra(wavescope, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    code, _, err = wavescope("portfolio", "clean", "--scheduler", "unused")
    assert code == 2
    assert ".[dask]" in err
