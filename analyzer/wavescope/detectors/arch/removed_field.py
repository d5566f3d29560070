"""Fields that the runtime's structures lack in HIP, often reached through a test of the CUDA version."""

from collections.abc import Iterator

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.strictness import strictness
from wavescope.syntax import ir

RULE = "arch/removed-field"


@detector(RULE)
def removed_fields(context: Context) -> Iterator[Detection]:
    return detections(RULE, _faults(context.shared(Reader)))


def _faults(reader: Reader) -> Iterator[Fault]:
    for lacking in strictness().field:
        for scope in reader.naming(lacking.names, reader.program.files):
            for member in (each for each in scope.all(ir.Member) if each.name in lacking.names):
                owner = reader.typing.object_of(member, scope)
                if not owner or owner.builtin != lacking.of:
                    continue
                sites, lack = reader.site(member), f"HIP's `{lacking.of}` has no `{member.name}`"
                if lacking.left_cuda and (test := reader.selecting_test(member)):
                    message = f"{lack}, and HIP takes the branch that reads it, since it does not define `{test[0]}`"
                    shown = [site.as_role("evidence", "no such field") for site in sites]
                    yield Fault([test[1], *shown], member.name, message, "Let HIP take the branch for newer CUDA.")
                else:
                    yield Fault(sites, member.name, lack, lacking.fix)
