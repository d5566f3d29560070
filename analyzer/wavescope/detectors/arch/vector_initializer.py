"""Lists in braces for vectors. CUDA's vectors are plain structures, and HIP's have constructors."""

import re
from collections.abc import Iterator

from wavescope.detectors.compile.conversions import Conversion, is_list, list_conversions
from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.builtins import builtins
from wavescope.program.scopes import Scope
from wavescope.syntax import ir

RULE = "arch/vector-initializer"

_ZERO = re.compile(r"0*\.?0*[fFuUlL]*")
_EVERY_ELEMENT = "Give every element, or write `{}` for zeros."


@detector(RULE)
def vector_initializers(context: Context) -> Iterator[Detection]:
    reader = context.shared(Reader)
    found = ((each, scope) for scope in reader.with_lists for each in list_conversions(scope, reader.typing))
    return detections(RULE, filter(None, (_judge(each, scope, reader) for each, scope in found)))


def _judge(conversion: Conversion, scope: Scope, reader: Reader) -> Fault | None:
    to, value, how, is_item = conversion
    name, numbers = to.builtin, builtins().numbers
    element, length = builtins().vector(name)
    if not length or name in builtins().other_vectors:
        is_pair = type(value) is ir.Braces and len(value.items) != 1
        if name == "half2" and how == "assignment" and is_pair:
            message = "assigning a list in braces to a `half2` is ambiguous in HIP"
            return Fault(reader.site(value), "half2", message, "Name the type before the braces: `half2{...}`.")
        return None
    if not is_list(value) or type(value) is not ir.Braces:
        if is_item and reader.typing.name_of(value, scope) in numbers:
            message = f"HIP's `{name}` cannot be filled from the items of an outer list"
            fix = "Give each vector braces of its own with every element, or write `{}` for zeros."
            return Fault(reader.site(scope.parents[value]), "flat", message, fix)
        return None
    count = len(value.items)
    if value.designators:
        message = f"HIP's `{name}` takes no designated initializers"
        return Fault(reader.site(value), "designated", message, "Give every element in order, without names.")
    if count == 1 and reader.typing.name_of(value.items[0], scope) in numbers:
        if how != "direct":
            return Fault(
                reader.site(value), "partial", f"HIP's `{name}` takes no list of one item here", _EVERY_ELEMENT
            )
        if length > 1 and not _ZERO.fullmatch(value.items[0].text):
            message = (
                f"a `{name}` made from one `{element}` has it in every element in HIP, and in the first only in CUDA"
            )
            return Fault(reader.site(value), "spread", message, _EVERY_ELEMENT, impact="wrong-result")
    elif 1 < count < length and not any(type(each) is ir.Expansion for each in value.items):
        return Fault(reader.site(value), "partial", f"HIP's `{name}` needs all {length} elements", _EVERY_ELEMENT)
    return None
