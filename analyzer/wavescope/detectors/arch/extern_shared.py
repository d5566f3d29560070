"""`extern __shared__` on anything but an array of open length."""

import re
from collections.abc import Iterator

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.syntax import ir

RULE = "arch/extern-shared"

_NOT_PLAINLY_OPEN = re.compile(r"extern\b(?:[^;{}]*__shared__|(?<=__shared__ extern))(?![^;,]*\[\s*\]\s*;)")


@detector(RULE)
def extern_shared(context: Context) -> Iterator[Detection]:
    reader = context.shared(Reader)
    message = "clang takes `extern __shared__` only for an array without a length"
    scopes = reader.around(reader.matches(_NOT_PLAINLY_OPEN))
    variables = (each for scope in scopes if scope.is_whole for each in scope.all(ir.Variable))
    return detections(RULE, (Fault(reader.site(each), "extern", message) for each in variables if _is_refused(each)))


def _is_refused(variable: ir.Variable) -> bool:
    is_open = type(variable.type) is ir.ArrayType and variable.type.length is None
    return {"extern", "__shared__"} <= variable.specifiers and not is_open
