"""Compares the kernels and launches that an audit finds with a plain count of tokens.

    python -m benchmarks.front_end TREE...

The count shares no code with the analyzer. What the audit lacks is listed, and the exit code is 1 if a goal is missed.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from wavescope.discover import discover, read_build
from wavescope.facts.collection import collect_facts
from wavescope.program import Program, SourceFile
from wavescope.runtime.cache import Cache
from wavescope.runtime.cores import available_cores
from wavescope.settings import Settings
from wavescope.syntax.attributes import blank_attributes
from wavescope.syntax.directives import read_directives, without_directives
from wavescope.syntax.parsing import parse
from wavescope.syntax.smoothing import smooth

FOUND, PARSED = 0.995, 0.97

_NOT_CODE = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\n]*|/\*.*?\*/', re.DOTALL)
_DEFINE = re.compile(r"^[ \t]*#[ \t]*define(?:.*\\\n)*.*", re.MULTILINE)
_KERNEL = re.compile(r"\b__global__\b[^;{]*\{")
_LAUNCH = re.compile(r"(?<!<)<<<(?!<)")


def line_ends(match: re.Match[str]) -> str:
    return "\n" * match[0].count("\n")


def lines_of(pattern: re.Pattern[str], code: str) -> Iterator[int]:
    return (code.count("\n", 0, match.end() - 1) + 1 for match in pattern.finditer(code))


def parse_functions(file: SourceFile, program: Program) -> Iterator[bool]:
    """Whether each parses as written, with all its `#if` branches. An audit parses only those that it needs."""
    plain = without_directives(file.code, read_directives(file.code, file.code))
    bare = blank_attributes(plain, file.names, program.attributes)
    for node in (node for node in file.functions if not node.generated):
        tree = parse(smooth(bare[node.start : node.end]))
        yield tree is not None and not tree.root_node.has_error


def measure(folder: Path) -> bool:
    tree, cache = discover(folder, (), ()), Cache.open(False)
    facts = collect_facts(tree, [], cache=cache, jobs=available_cores(), every_file=False, progress=lambda *_: None)
    program = Program(facts, read_build(tree, cache), Settings())
    kernels = {(node.file.path, line) for node in program.kernels for line in range(node.line, node.end_line + 1)}
    sites = [launch.site for launch in program.graph.launch_sites]
    launches = {(site.file.path, line) for site in sites for line in range(site.line, site.file.line_of(site.end) + 1)}
    counted: dict[str, list[tuple[str, int]]] = {"kernels": [], "launches": []}
    for path in tree.sources:
        code = _NOT_CODE.sub(line_ends, (tree.root / path).read_text(errors="replace"))
        counted["kernels"] += [(path, line) for line in lines_of(_KERNEL, _DEFINE.sub(line_ends, code))]
        counted["launches"] += [(path, line) for line in lines_of(_LAUNCH, code)]
    passed = True
    for kind, found in (("kernels", kernels), ("launches", launches)):
        missed = [f"{path}:{line}" for path, line in counted[kind] if (path, line) not in found]
        print(f"{folder.name}: {len(counted[kind]) - len(missed)} of {len(counted[kind])} {kind}", *missed)
        passed &= len(missed) <= (1 - FOUND) * len(counted[kind])
    clean = [each for file in program.files for each in parse_functions(file, program)]
    tied = sum(bool(program.graph.launchers(kernel)) for kernel in program.kernels)
    print(f"{folder.name}: {sum(clean) / len(clean):.1%} of {len(clean)} functions parse cleanly")
    print(f"{folder.name}: {tied} of {len(program.kernels)} kernels have a launcher")
    return passed and sum(clean) >= PARSED * len(clean)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trees", nargs="+", type=Path)
    sys.exit(not min(map(measure, parser.parse_args().trees)))
