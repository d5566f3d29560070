"""An array whose length is not a constant, with an initializer. GCC takes it, and so nvcc does."""

import re
from collections.abc import Iterator

from wavescope.detectors.compile.constants import varies
from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.syntax import ir

RULE = "arch/runtime-array"

_INITIALIZED = re.compile(r"\[[^][;{}]*[A-Za-z_][^][;{}]*\](?:\s*\[[^][;]*\])*\s*=?\s*\{")


@detector(RULE)
def runtime_arrays(context: Context) -> Iterator[Detection]:
    return detections(RULE, _faults(context.shared(Reader)))


def _faults(reader: Reader) -> Iterator[Fault]:
    # In device code nvcc refuses such an array too.
    sites = (site for site in reader.matches(_INITIALIZED) if site.owner and not site.owner.runs_on_device)
    for scope in reader.around(sites):
        for variable in scope.all(ir.Variable):
            written = variable.type
            while variable.value and type(written) is ir.ArrayType:
                if written.length and varies(written.length, scope, reader.typing):
                    message = "clang refuses an initializer for an array whose length is not a constant"
                    yield Fault(reader.site(variable), "initializer", message)
                written = written.element
