"""Fixes seeded libraries from the oracle's generator, and runs them. Needs clang++-22.

python -m benchmarks.fixes.generated [--seed N] [--count N]
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from tests.fix import proving
from tests.oracle.executor import built
from tests.oracle.generator import INCLUDES, Library, generate, joined
from tests.oracle.labels import deviates, reference
from wavescope.fixes.header import addition, pieces_named


def mended(library: Library) -> Library | None:
    """None if the command leaves a finding to do by hand."""
    result = proving.repair_of(library.source)
    if any(each.finding.impact != "performance" for each in result.left):
        return None
    source = proving.changed(result).get("a.cu", library.source)
    return Library(library.name, source.replace(f'#include "{proving.HEADER}"\n', "").removeprefix(INCLUDES))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=100)
    options = parser.parse_args()
    libraries = [generate(options.seed, number) for number in range(options.count)]
    pairs = [(library, after) for library in libraries if (after := mended(library))]
    counts = Counter({"left, with a reason": len(libraries) - len(pairs)})
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "before.cu"), Path(folder, "after.cu")
        before.write_text(joined([library for library, _ in pairs]))
        code = joined([library for _, library in pairs])
        after.write_text(addition("", pieces_named(code), (7, 2), ()) + code)
        with built(before, 32) as narrow, built(after, 64, hip=True) as wide:
            for number, (library, _) in enumerate(pairs):
                differs = deviates(wide, reference(narrow, str(number)), str(number))
                counts["differs at 64 lanes" if differs else "the same at 64 lanes"] += 1
                if differs:
                    print(library.name)
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
