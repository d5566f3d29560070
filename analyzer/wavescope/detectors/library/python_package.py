"""Imports and requirements of packages that need an NVIDIA GPU."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.use_detections import Result, by_target, detection, uses
from wavescope.knowledge.python import package_named


@detector("library/python-package")
def packages(context: Context) -> Iterator[Result]:
    for use in uses(context, "package", "requirement"):
        package = package_named(use.name)
        what = f"`{use.detail}` installs" if use.kind == "requirement" else "This imports"
        found = detection(context, use, "library/python-package", f"{what} {package.name}, which needs an NVIDIA GPU.")
        found.fix, found.subject = f"On ROCm use {package.alternative}.", package.name
        found.work = "mechanical" if use.kind == "requirement" else package.work
        yield from by_target(context, use, found)
