"""`#pragma unroll` before anything but a loop. nvcc ignores it there, and clang stops."""

import re
from collections.abc import Iterator

from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.compile.selection import Reader
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.program import Site, SourceFile

RULE = "arch/stray-unroll"

_PRAGMA = re.compile(r"#[ \t]*pragma[ \t]+unroll\b.*")
_NEXT = re.compile(r"\s*(?:#[ \t]*pragma\b.*\s*)*(\w+|\S)")
_LOOPS = ("for", "while", "do", "_Pragma", "#", "[", "\\")  # or what may lead to one


@detector(RULE)
def stray_unrolls(context: Context) -> Iterator[Detection]:
    reader, message = context.shared(Reader), "clang takes `#pragma unroll` only right before a loop"
    files = (file for file in reader.files if "unroll" in file.names)
    return detections(RULE, (Fault([site], "unroll", message) for file in files for site in _strays(file, reader)))


def _strays(file: SourceFile, reader: Reader) -> Iterator[Site]:
    code = file.code
    for pragma in _PRAGMA.finditer(code):
        following = _NEXT.match(code, pragma.end())
        if following and following[1] not in _LOOPS and not _may_be_macro(following[1], following.end(), file, reader):
            yield Site(file, pragma.start(), pragma.start() + len(pragma[0].rstrip()))


def _may_be_macro(word: str, end: int, file: SourceFile, reader: Reader) -> bool:
    """Also one from a header that the tree lacks: a name that is called and that nothing here declares."""
    program = reader.program
    if word in program.preprocessor.macro_names:
        return True
    is_called = word not in ("if", "switch", "return") and file.code[end : end + 80].lstrip().startswith("(")
    return (is_called or word.isupper()) and word not in program.symbols.functions
