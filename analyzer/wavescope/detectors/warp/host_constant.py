"""PyTorch's name for the wave size where the host needs a constant. On ROCm it is one in device code alone."""

from collections.abc import Iterator

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.lanes import lanes
from wavescope.program.scopes import Scope
from wavescope.syntax import ir

RULE = "warp/size-not-constant"

_FIX = "Let the host read it at run time, and choose between kernels for 32 and for 64 lanes."


@detector(RULE)
def host_constants(context: Context) -> Iterator[Detection]:
    return detections(RULE, _faults(context.shared(Reader)))


def _faults(reader: Reader) -> Iterator[Fault]:
    names = lanes().device_only_constants
    for scope in reader.naming(names):
        for name in () if scope.node and scope.node.runs_on_device else scope.all(ir.Name):
            if name.name in names and not reader.scopes.lookup(name, scope) and _needs_constant(name, scope):
                message = f"`{name.name}` is not a constant on the host with ROCm"
                yield Fault(reader.site(name), name.name, message, _FIX)


def _needs_constant(name: ir.Name, scope: Scope) -> bool:
    for around in scope.ancestors(name):
        match around:
            case ir.Name() | ir.StaticAssert() | ir.Enum():  # a name holds it as a template's argument
                return True
            case ir.Variable() if "constexpr" in around.specifiers:
                return True
            case ir.Function() | ir.Block():
                break
    return False
