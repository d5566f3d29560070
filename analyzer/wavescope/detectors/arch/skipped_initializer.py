"""A `case` label that jumps past the initializer of a variable. In device code nvcc only warns."""

from collections.abc import Iterator

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.syntax import ir

RULE = "arch/skipped-initializer"


@detector(RULE)
def skipped_initializers(context: Context) -> Iterator[Detection]:
    return detections(RULE, _faults(context.shared(Reader)))


def _faults(reader: Reader) -> Iterator[Fault]:
    nodes = (node for file in reader.files if "switch" in file.names for node in file.functions)
    for scope in (scope for node in nodes if node.runs_on_device and node.find("switch") for scope in reader.of(node)):
        for case in (case for switch in scope.all(ir.Switch) for case in switch.cases[:-1] if scope.is_whole):
            for each in (part for line in case.body for part in (line.parts if type(line) is ir.Group else [line])):
                if type(each) is ir.Variable and each.value and "static" not in each.specifiers:
                    message = "a later `case` jumps past the initializer of a variable, which clang refuses"
                    yield Fault(reader.site(each), "case", message)
