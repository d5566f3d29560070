"""Quotes a launch so that its grid and block show."""

import re

from wavescope.detectors.locations import Locator
from wavescope.model import Launch
from wavescope.program import Node, Site

_DIMENSION = re.compile(r"\b(gridDim|blockDim)\s*=(?!=)")  # of a `cudaLaunchConfig_t`


def describe_launch(site: Site, launcher: Node | None, locator: Locator) -> Launch:
    configuration: list[tuple[str, Site]] = []
    if launcher and "<<<" not in site.code:
        # Where the kernel is only named, the rest of that statement may hand it to a wrapper, with its grid.
        site = site.spanning(site.start, max(site.end, min(site.statement().end, launcher.end)))
        configuration = _configuration(site, launcher)
    return Launch(
        path=site.file.path,
        line=site.line,
        function=launcher.id if launcher else "",
        excerpt=locator.excerpt(site.file, site.line),
        end_line=site.file.line_of(site.end - 1),
        continuation=locator.continuation(site),
        configuration=locator.occurrences(configuration),
    )


def _configuration(site: Site, launcher: Node) -> list[tuple[str, Site]]:
    """The last assignment of each dimension before the launch, or else the first after it."""
    nearest: dict[str, Site] = {}
    for match in _DIMENSION.finditer(site.file.code, launcher.start, launcher.end):
        if match.start() < site.start or match[1] not in nearest:
            nearest[match[1]] = site.spanning(*match.span())
    return list(nearest.items())
