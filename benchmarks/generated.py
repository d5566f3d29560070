"""Scores the audit on generated kernels, which are labelled by running them at 32 and at 64 lanes.

    python -m benchmarks.generated [--seed 1] [--count 1000] [--keep FOLDER] [-v]

It needs clang++-22.
"""

import argparse
import json
import sys
from pathlib import Path

from tests.oracle.executor import missing_tool
from tests.oracle.generator import labelled
from tests.oracle.scoring import figures, judge


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write out misses, false alarms and unknowns")
    parser.add_argument("-v", "--verbose", action="store_true", help="list them")
    options = parser.parse_args()
    if reason := missing_tool():
        sys.exit(reason)
    verdicts = []
    for library, differs in labelled(options.seed, options.count):
        verdicts.append(verdict := judge(library.name, library.source, differs))
        if not (verdict.wrong or verdict.unknown):
            continue
        if options.verbose:
            print(verdict)
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            (options.keep / f"{library.name}.cu").write_text(f"{library.source}\n// {verdict}\n", encoding="utf-8")
    print(json.dumps(figures(verdicts)))


if __name__ == "__main__":
    main()
