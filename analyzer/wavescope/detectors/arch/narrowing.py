"""A value that may not fit its place in a list in braces. nvcc warns of it, and clang refuses it."""

import re
from collections.abc import Iterator

from wavescope.detectors.compile.constants import varies
from wavescope.detectors.compile.conversions import list_conversions
from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.builtins import builtins, is_unsigned

RULE = "arch/narrowing"

_ALLOWED = re.compile(r"-Wno-(?:error=)?(?:c\+\+11-)?narrowing")


@detector(RULE)
def narrowing(context: Context) -> Iterator[Detection]:
    if any(_ALLOWED.fullmatch(use.text) and use.reach != "never" for use in context.build.uses):
        return iter(())
    return detections(RULE, _faults(context.shared(Reader)))


def _faults(reader: Reader) -> Iterator[Fault]:
    for scope in reader.with_lists:
        for to, value, _, is_item in list_conversions(scope, reader.typing):
            given = reader.typing.name_of(value, scope) if is_item else ""
            if _narrows(given, to.builtin) and varies(value, scope, reader.typing):
                message = f"clang refuses to narrow a value to `{to.name}` inside braces"
                yield Fault(reader.site(value), to.name, message, f"Write `static_cast<{to.name}>(...)` around it.")


def _narrows(given: str, wanted: str) -> bool:
    table = builtins()
    if given not in table.numbers or wanted not in table.numbers:
        return False
    if given in table.floating or wanted in table.floating:
        return given != wanted and (given, wanted) != ("float", "double")
    if is_unsigned(given) == is_unsigned(wanted):
        return table.integers[given] > table.integers[wanted]
    return is_unsigned(wanted) or table.integers[given] >= table.integers[wanted]
