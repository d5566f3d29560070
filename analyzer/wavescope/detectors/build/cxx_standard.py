"""A build that asks for an older C++ than the ROCm libraries which its sources include."""

import posixpath
import re
from collections.abc import Iterator

from wavescope.detectors.build.scripts import site_in_script
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.discover import BuildUse
from wavescope.knowledge.build import build_table
from wavescope.program import Site

RULE = "build/cxx-standard"

_STANDARD = re.compile(r"(?:--?std=(?:c|gnu)\+\+|\w+_STANDARD=)(\w\w)")
_BEFORE_17 = ("98", "03", "0x", "11", "1y", "14")


@detector(RULE)
def old_standards(context: Context) -> Iterator[Detection]:
    asked = {use: found[1] for use in context.build.uses if (found := _STANDARD.fullmatch(use.text))}
    # CMake falls back on the host's standard only where the GPU's language has none.
    if any(_is_for_gpu(use) and use.role == "standard" and use.reach != "never" for use in asked):
        asked = {use: year for use, year in asked.items() if _is_for_gpu(use)}
    newer = {use.path for use, year in asked.items() if year not in _BEFORE_17 and use.reach != "never"}
    old = [use for use, year in asked.items() if year in _BEFORE_17 and use.path not in newer]
    includes = list(_demanding_includes(context)) if old else []
    by_script: dict[tuple[str, bool], list[BuildUse]] = {}
    for use in old:
        by_script.setdefault((use.path, use.reach == "never"), []).append(use)
    for (script, is_unused), uses in by_script.items():
        if include := next((each for each in includes if _builds(script, each.file.path, context)), None):
            is_sure = any(use.role == "flag" and use.reach != "possibly" for use in uses)
            yield Detection(
                rule=RULE,
                message="the build asks for a C++ before 17, which rocThrust and hipCUB refuse",
                sites=[*(site_in_script(use, context) for use in uses), include.as_role("evidence", "needs C++17")],
                confidence="high" if is_sure else "medium",
                guarded_by="the project's AMD build does not use these lines" if is_unused else "",
                kernels=[],
            )


def _is_for_gpu(use: BuildUse) -> bool:
    return "CXX_STANDARD" not in use.text


def _demanding_includes(context: Context) -> Iterator[Site]:
    for file in context.program.files:
        for include, own in zip(file.facts.includes, file.included, strict=True):
            site = Site(file, include.start, include.end)
            is_library = not own and include.header.startswith(build_table().need_cxx17)
            if is_library and context.program.is_live(site, context.targets[0]):
                yield site


def _builds(script: str, source: str, context: Context) -> bool:
    """A script stands for the nearest folder around it that holds sources."""
    folder = posixpath.dirname(script)
    while folder and not any(path.startswith(f"{folder}/") for path in context.tree.sources):
        folder = posixpath.dirname(folder)
    return not folder or source.startswith(f"{folder}/")
