"""Kernel languages and packages that need an NVIDIA GPU."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.uses import Result, by_target, detection, uses
from wavescope.knowledge.python import package_named, python_table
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


@detector("library/python-package")
def packages(context: Context) -> Iterator[Result]:
    for use in uses(context, "package", "requirement"):
        package = package_named(use.name)
        what = f"`{use.detail}` installs" if use.kind == "requirement" else "This imports"
        found = detection(context, use, "library/python-package", f"{what} {package.name}, which needs an NVIDIA GPU.")
        found.fix, found.subject = f"On ROCm use {package.alternative}.", package.name
        found.work = "mechanical" if use.kind == "requirement" else package.work
        found.impact = "build-error" if use.kind == "requirement" else None
        yield from by_target(context, use, found)
