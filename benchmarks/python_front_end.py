"""Measures the Python front end on a real tree. docs/python.md has the figures.

    python -m benchmarks.python_front_end count TREE
    python -m benchmarks.python_front_end time TREE SUBFOLDER
    python -m benchmarks.python_front_end draw AUDIT.json... [--seed 1]

`count` compares the audit with a count that shares no code with it. The exit code is 1 if a goal is missed.
"""

import argparse
import ast
import json
import random
import re
import sys
import tempfile
from pathlib import Path

from benchmarks.speed import wavescope

DECORATORS = {"triton": ("triton.jit", "gluon.jit"), "cute-dsl": ("cute.kernel", "cute.experimental.kernel")}
OPTIONS = ["--target", "gfx942", "--format", "json", "--jobs", "1"]


def decorated(tree: Path):
    """The language, file and line of each kernel. In Triton that is a function which some file subscripts."""
    texts = {file: file.read_text(errors="replace") for file in tree.rglob("*.py") if file.is_file()}
    launched = {
        name for text in texts.values() for name in re.findall(r"(\w+)\[[^\n]*\]\(|(\w+)\[\n", text) for name in name
    }
    for file, text in texts.items():
        for node in ast.walk(ast.parse(text)) if re.search(r"(?:triton|gluon)\.jit|cute\.[\w.]*kernel", text) else ():
            for decorator in getattr(node, "decorator_list", ()):
                written = ast.unparse(decorator).partition("(")[0]
                for language, endings in DECORATORS.items():
                    if written.endswith(endings):
                        is_kernel = language != "triton" or node.name in launched
                        yield language, is_kernel, (file.relative_to(tree).as_posix(), node.lineno)


def count(tree: Path, audit: dict) -> bool:
    kernels = {(each["path"], each["line"]) for each in audit["kernels"]}
    functions = {(each["path"], each["line"]) for each in audit["functions"]}
    expected = list(decorated(tree))
    is_met = True
    for language in DECORATORS:
        wanted = {place for each, is_kernel, place in expected if each == language and is_kernel}
        everything = {place for each, _, place in expected if each == language}
        print(f"{language}: {len(wanted & kernels)} of {len(wanted)} kernels;", end=" ")
        print(f"{len(everything & functions)} of {len(everything)} decorated functions are in the call graph")
        print(*(f"  missed {path}:{line}\n" for path, line in sorted(wanted - kernels)), sep="", end="")
        is_met &= len(wanted & kernels) >= 0.99 * len(wanted)
    return is_met


def audited(tree: Path):
    with tempfile.TemporaryDirectory() as cache:
        return wavescope(["audit", str(tree), *OPTIONS], Path(cache))


def compare_times(tree: Path, subfolder: str) -> bool:
    part, whole = audited(tree / subfolder), audited(tree)
    for name, run in ((subfolder, part), ("all", whole)):
        print(f"{name}: {run.cpu_seconds:.1f} CPU seconds, largest process {run.megabytes:.0f} MB")
    print(f"ratio {whole.cpu_seconds / part.cpu_seconds:.2f}, goal 2")
    return whole.cpu_seconds <= 2 * part.cpu_seconds


def draw(files: list[Path], seed: int) -> None:
    """Forty of the open findings in Python that a user is shown by default."""
    findings = [(file.stem, each) for file in files for each in json.loads(file.read_text())["findings"]]
    shown = [
        (name, each)
        for name, each in findings
        if each["status"] == "open" and each["confidence"] != "low" and each["locations"][0]["path"].endswith(".py")
    ]
    print(f"of {len(shown)}:")
    for name, each in random.Random(seed).sample(shown, min(40, len(shown))):
        place = each["locations"][0]
        print(name, each["rule"], f"{place['path']}:{place['line']}", place["excerpt"].strip())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["count", "time", "draw"])
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    first = options.paths[0]
    if options.what == "draw":
        draw(options.paths, options.seed)
        return 0
    if options.what == "time":
        return not compare_times(first, str(options.paths[1]))
    return not count(first, json.loads(audited(first).output))


if __name__ == "__main__":
    sys.exit(main())
