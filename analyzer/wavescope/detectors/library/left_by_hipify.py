"""Headers and names that ROCm has under another name, and that HIPIFY does not rename."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.tokens import is_code
from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.hipify import Leftover, hipify_table
from wavescope.program import Program, Site
from wavescope.syntax.outline import Declaration

RULE = "library/left-by-hipify"


@detector(RULE)
def left_by_hipify(context: Context) -> Iterator[Detection]:
    program, table = context.program, hipify_table()
    for leftover in table.leftover:
        if not (program.preprocessor.for_pytorch and leftover.renamed_by_pytorch):
            faults = (*_headers(leftover, program), *_names(leftover, context))
            yield from detections(RULE, faults)


def _headers(leftover: Leftover, program: Program) -> Iterator[Fault]:
    for file in program.files if leftover.headers else ():
        for include, own in zip(file.facts.includes, file.included, strict=True):
            if (
                own is None
                and re.fullmatch(leftover.headers, include.header)
                and not _is_shipped(include.header, program)
            ):
                yield Fault([Site(file, include.start, include.end)], leftover.subject, leftover.effect, leftover.fix)


def _is_shipped(header: str, program: Program) -> bool:
    """A port may keep stand-ins in a folder that only its AMD build searches."""
    return any(f"/{path}".endswith(f"/{header}") for path in program.by_path)


def _names(leftover: Leftover, context: Context) -> Iterator[Fault]:
    program = context.program
    for written in leftover.names:
        first, *_, last = (parts := written.split("::")) * 2
        pattern = re.compile(r"\s*::\s*".join(parts) + r"\b")
        if not _is_supplied(last, first if len(parts) > 1 else "", context):
            for site in filter(is_code, program.occurrences([first])):
                if whole := pattern.match(site.file.code, site.start):
                    yield Fault([site.spanning(*whole.span())], leftover.subject, leftover.effect, leftover.fix)


def _is_supplied(name: str, namespace: str, context: Context) -> bool:
    """By a macro or an alias that the AMD build sees anywhere: such a header is often forced in by a flag."""
    program, target = context.program, context.targets[0]
    declared = program.symbols.declarations.get(name, {})
    if namespace:
        inside = (facts for found in declared.values() for _, facts in found if facts.scope.startswith(namespace))
        return any(inside) or any(name in facts.scope.split("::") for facts in _declarations_in(namespace, program))
    homes = (*declared, *program.preprocessor.macros.get(name, ()))
    return any(program.defines(name, home, target) for home in homes)


def _declarations_in(namespace: str, program: Program) -> Iterator[Declaration]:
    files = (file for file in program.files if namespace in file.names)
    return (each for file in files for each in file.facts.declarations if each.scope.partition("::")[0] == namespace)
