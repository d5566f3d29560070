"""`struct float3`. CUDA's vectors are structures of those names, and HIP's are aliases of a template."""

import re
from collections.abc import Iterator

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.builtins import builtins
from wavescope.program import Site

RULE = "arch/vector-tag"

_TAGGED = re.compile(r"struct(?<!\wstruct)\s+([a-z]+[1-4])\b(?!\s*[{:])")


@detector(RULE)
def vector_tags(context: Context) -> Iterator[Detection]:
    return detections(RULE, _faults(context.shared(Reader)))


def _faults(reader: Reader) -> Iterator[Fault]:
    table, symbols = builtins(), reader.program.symbols
    for file in reader.files:
        for match in _TAGGED.finditer(file.code):
            if match[1][:-1] not in table.vector_elements:
                continue
            declared = symbols.declared(match[1], file)
            is_own = any(each.facts.scope or each.facts.body_start for each in declared)
            if not is_own and match[1] not in reader.program.preprocessor.macro_names:
                yield Fault([Site(file, *match.span())], "struct", "HIP's vector types are aliases, not structures")
