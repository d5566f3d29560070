"""The text of the build files, for what a search in them can settle."""

from contextlib import suppress

from wavescope.decoding import decode
from wavescope.detectors.detection import Context
from wavescope.errors import WavescopeError


def build_texts(context: Context) -> list[str]:
    """For `context.shared`."""
    texts = []
    for path in context.tree.build_files:
        with suppress(WavescopeError):  # reported with the build files
            texts.append(decode(context.tree.read(path)))
    return texts
