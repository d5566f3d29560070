"""Launch brackets with a space in them, as some editors write them."""

import re
from collections.abc import Iterator
from contextlib import suppress

from wavescope.decoding import decode
from wavescope.detectors.compile.faults import Fault, detections
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.errors import WavescopeError
from wavescope.program import Site, SourceFile

RULE = "arch/spaced-launch"

_SPACED = re.compile(r"<(?:\s+<\s*|<\s+)<|>(?:\s+>\s*|>\s+)>(?=\s*\()")


@detector(RULE)
def spaced_launches(context: Context) -> Iterator[Detection]:
    message = "clang reads launch brackets only without spaces in them"
    files = (file for file in context.program.files if file.facts.launches)
    return detections(RULE, (Fault([site], "<<<", message) for file in files for site in _brackets(file, context)))


def _brackets(file: SourceFile, context: Context) -> Iterator[Site]:
    """The front end closes the spaces up, so they show only in the file as it is written."""
    with suppress(WavescopeError):  # reported where the file was first read
        text = decode(context.tree.read(file.path))
        for launch in file.facts.launches:
            for match in _SPACED.finditer(text, launch.start, launch.end + 1):
                if match[0][0] * 3 in file.code[match.start() : match.end()]:
                    yield Site(file, *match.span())
