"""Times one cold audit of a large tree, and watches the memory of all its processes. Needs Linux.

    python -m benchmarks.large_tree TREE

docs/performance.md has the figures. The exit code is 1 if a goal is missed.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

MOST_SECONDS, MOST_BYTES = 600, 4 * 10**9
SAMPLING_SECONDS = 2


def bytes_in_use(pid: int) -> int:
    """By a process and its workers. A page that they share counts once."""
    total = 0
    with suppress(OSError):
        for each in (pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()):
            share = re.search(r"^Pss:\s*(\d+) kB", Path(f"/proc/{each}/smaps_rollup").read_text(), re.MULTILINE)
            total += int(share[1]) * 1024 if share else 0
    return total


def measure(tree: Path, scratch: Path) -> bool:
    options = ["--target", "gfx942", "--jobs", "2", "--format", "json", "--output", str(scratch / "audit.json")]
    command = [sys.executable, "-m", "wavescope", "audit", str(tree), *options]
    started, together = time.perf_counter(), 0
    with subprocess.Popen(command, env=os.environ | {"WAVESCOPE_CACHE_DIR": str(scratch / "cache")}) as run:
        while run.poll() is None:
            together = max(together, bytes_in_use(run.pid))
            with suppress(subprocess.TimeoutExpired):
                run.wait(SAMPLING_SECONDS)
    if run.returncode:
        sys.exit(f"{' '.join(command)} failed")
    seconds, largest = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print(
        f"{seconds:.0f} s; largest process {largest / 1e9:.2f} GB; all processes {max(together, largest) / 1e9:.2f} GB"
    )
    return seconds <= MOST_SECONDS and max(together, largest) <= MOST_BYTES


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(not measure(parser.parse_args().tree, Path(folder)))
