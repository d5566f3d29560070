"""Scores the audit on small libraries that were labelled by running them at 32 and at 64 lanes.

    python -m benchmarks.libraries FOLDER [-v]
    python -m benchmarks.libraries FOLDER --relabel    # rewrites labels.csv and audits nothing; needs clang++-22

FOLDER holds labels.csv, and NAME/kernels.cu and NAME/driver.cu for each library. Only kernels.cu is audited.
"""

import argparse
import csv
import json
import sys
from pathlib import Path

from tests.oracle.executor import BuildError, missing_tool
from tests.oracle.labels import NoLabel, differs_at_64
from tests.oracle.scoring import figures, judge


def relabel(folder: Path) -> None:
    if reason := missing_tool():
        sys.exit(reason)
    labels, failures = {}, []
    for driver in sorted(folder.glob("*/driver.cu")):
        try:
            labels[driver.parent.name] = int(differs_at_64(driver))
        except (BuildError, NoLabel) as error:
            failures.append(f"{driver}: {error}")
    if failures or not labels:
        sys.exit("\n".join(failures) or f"{folder} holds no NAME/driver.cu")
    with open(folder / "labels.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([("program", "differs_at_64"), *labels.items()])
    print(f"{sum(labels.values())} of {len(labels)} differ at 64 lanes")


def score(folder: Path, verbose: bool) -> None:
    verdicts = []
    for row in csv.DictReader((folder / "labels.csv").read_text(encoding="utf-8").splitlines()):
        source = (folder / row["program"] / "kernels.cu").read_text(encoding="utf-8")
        verdicts.append(verdict := judge(row["program"], source, row["differs_at_64"] == "1"))
        if verbose and (verdict.wrong or verdict.unknown):
            print(verdict)
    print(json.dumps(figures(verdicts)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--relabel", action="store_true")
    parser.add_argument("-v", "--verbose", action="store_true", help="list misses, false alarms and unknowns")
    options = parser.parse_args()
    if options.relabel:
        relabel(options.folder)
    else:
        score(options.folder, options.verbose)


if __name__ == "__main__":
    main()
