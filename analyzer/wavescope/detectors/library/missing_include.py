"""Host code that leans on a standard header which CUDA's headers include and HIP's do not."""

import re
from collections.abc import Iterator

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader, is_global_call
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.strictness import ImpliedHeader, strictness
from wavescope.program import Program, SourceFile
from wavescope.syntax import ir

RULE = "library/missing-include"

_USES_STD = re.compile(r"\busing\s+(?:namespace\s+)?std\b")


@detector(RULE)
def missing_includes(context: Context) -> Iterator[Detection]:
    reader = context.shared(Reader)
    # A header that the build forces in may include anything.
    if not any(use.text.startswith(("-include", "--pre-include")) for use in context.build.uses):
        for implied in strictness().implied_header:
            yield from detections(RULE, _faults(implied, reader))


def _faults(implied: ImpliedHeader, reader: Reader) -> Iterator[Fault]:
    users = (file for file in reader.files if not file.names.isdisjoint(implied.names))
    lacking = [file for file in users if _surely_lacks(implied, file, reader.program)]
    for scope in reader.naming(implied.names, lacking):
        is_for_host = scope.node and not scope.node.runs_on_device and scope.file in lacking
        for call in scope.all(ir.Call) if is_for_host else ():
            if call.callee.text in implied.names and is_global_call(call, scope, reader):
                message = f"CUDA's headers include <{implied.header}> for this code, and HIP's do not"
                yield Fault(reader.site(call.callee), implied.header, message, f"Include <{implied.header}>.")


def _surely_lacks(implied: ImpliedHeader, file: SourceFile, program: Program) -> bool:
    """Whether all that is included around a file is the tree's own, or known not to bring the header."""
    harmless = set(strictness().standard_headers).difference(implied.brought_by)
    for each in program.visibility.seen_from(file):
        includes = zip(each.facts.includes, each.included, strict=True)
        if not all(found or include.header in harmless for include, found in includes):
            return False
        if implied.is_in_std and _USES_STD.search(each.code):
            return False
    return True
