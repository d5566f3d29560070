import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from wavescope import WavescopeError
from wavescope.runtime.output import write_whole
from wavescope.runtime.workers import run_tasks


def test_replaces_a_file_and_keeps_its_mode(tmp_path):
    file = tmp_path / "report"
    file.write_text("old")
    file.chmod(0o640)
    write_whole(file, ["né\n"])
    assert file.read_bytes() == "né\n".encode()
    assert file.stat().st_mode & 0o777 == 0o640
    assert os.listdir(tmp_path) == ["report"]


def test_a_full_disk_keeps_the_old_file(tmp_path):
    resource = pytest.importorskip("resource")
    file = tmp_path / "report"
    file.write_text("old")

    def write_with_little_room(text):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        write_whole(file, [text])

    [failure] = run_tasks(write_with_little_room, ["new" * 1000], jobs=1)
    assert failure.reason.startswith(f"cannot write {file}")
    assert file.read_text() == "old"
    assert os.listdir(tmp_path) == ["report"]


@pytest.mark.parametrize("name", ["missing/report", "."])
def test_a_bad_path_is_a_clear_error(tmp_path, name):
    with pytest.raises(WavescopeError, match="cannot write"):
        write_whole(tmp_path / name, ["text"])


def test_writes_through_a_link(tmp_path):
    (tmp_path / "link").symlink_to("target")
    write_whole(tmp_path / "link", ["text"])
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_text() == "text"


def test_writes_into_a_fifo(tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    with ThreadPoolExecutor(1) as thread:
        received = thread.submit(fifo.read_text)
        write_whole(fifo, ["text"])
        assert received.result() == "text"


def test_stdout_that_is_a_file_is_added_to(tmp_path):
    code = "import pathlib, wavescope.runtime.output as o; o.write_whole(pathlib.Path('/dev/stdout'), ['new'])"
    (tmp_path / "log").write_text("old ")
    with (tmp_path / "log").open("a") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "old new"
