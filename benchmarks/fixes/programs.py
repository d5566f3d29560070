"""Fixes whole programs, and checks each on both vendors. Needs clang++-22, HIP's headers and nvcc.

    python -m benchmarks.fixes.programs FOLDER

FOLDER holds NAME.cu, or NAME/kernels.cu with NAME/driver.cu. Each fixed program must print at 64 and at 32 lanes what
the original prints at 32, compile for gfx942 and gfx1250, give the same PTX, and have no finding left and none added.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tests.fix import proving
from tests.oracle import labels
from wavescope.fixes.checking import added


def programs(folder: Path) -> Iterator[tuple[str, str, str]]:
    """The name, the part to fix, and a driver that includes that as kernels.cu."""
    for file in sorted(folder.glob("*.cu")):
        yield file.stem, file.read_text(), '#include "kernels.cu"\n'
    for driver in sorted(folder.glob("*/driver.cu")):
        text = driver.read_text().replace('"../driver.h"', f'"{folder.resolve() / "driver.h"}"')
        yield driver.parent.name, driver.with_name("kernels.cu").read_text(), text


def failures(source: str, driver: str) -> Iterator[str]:
    result = proving.repair_of(source, targets=proving.TARGETS)
    mended = proving.as_one_file(result) if result.changes else source
    before, after = (driver.replace('#include "kernels.cu"', each) for each in (source, mended))
    if proving.amd_errors(mended):
        yield "does not compile for AMD"
        return
    expected = proving.run(before, 32)
    yield from (f"differs at {n} lanes" for n in (64, 32) if not labels.same(expected, proving.run(after, n, hip=True)))
    if result.changes and proving.ptx(source) != proving.ptx(mended):
        yield "gives other PTX"
    yield from {f"left {each.finding.rule}" for each in result.left if each.finding.impact != "performance"}
    yield from {f"added {each.rule}" for each in added(result.before.findings, result.after.findings)}
    if any(kernel.targets["gfx942"].gaps for kernel in result.after.kernels):
        yield from () if any(each.targets["gfx942"].gaps for each in result.before.kernels) else ["added a gap"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    counts = Counter[str]()
    for name, source, driver in programs(parser.parse_args().folder):
        found = list(failures(source, driver))
        counts.update(["programs", *(found or ["pass"])])
        if found:
            print(f"{name}: {', '.join(found)}", flush=True)
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
