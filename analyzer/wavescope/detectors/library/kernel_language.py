"""Kernels in a language that needs an NVIDIA GPU."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.use_detections import Result, by_target, detection, uses
from wavescope.knowledge.python import python_table
from wavescope.model import LANGUAGE_NAMES


@detector("library/kernel-language")
def languages(context: Context) -> Iterator[Result]:
    for use in uses(context, "language"):
        language, name = next(each for each in python_table().language if each.id == use.name), LANGUAGE_NAMES[use.name]
        subject = {0: "This device code is", 1: "This kernel is"}.get(use.number, f"These {use.number} kernels are")
        found = detection(
            context, use, "library/kernel-language", f"{subject} written in {name}, which {language.status}."
        )
        found.fix, found.work, found.subject = language.advice, language.work, name
        yield from by_target(context, use, found)
