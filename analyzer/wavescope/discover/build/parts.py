"""Which builds a tree has, and which of its units they compile only on request."""

import posixpath
from collections.abc import Sequence

from msgspec import Struct

from wavescope.discover.build.files import Files
from wavescope.discover.build.machine import Trace
from wavescope.discover.build.projects import Project, units_of


class BuildParts(Struct, kw_only=True):
    entry: str = ""  # the script that starts the main build
    amd_entry: str = ""  # that of a build that knows of AMD
    on_request: set[str] = set()  # the units that the main build, with default options, does without
    option_macros: set[str] = set()  # that it defines only with other options

    def seen_from(self, folder: str) -> "BuildParts":
        """For an audit of that folder alone. The user asked for all of it, so nothing is on request."""
        entry, amd_entry = (
            path and posixpath.relpath(f"/{path}", f"/{folder}") for path in (self.entry, self.amd_entry)
        )
        return BuildParts(entry=entry, amd_entry=amd_entry)


def build_parts(projects: Sequence[Project], files: Files) -> BuildParts:
    """`projects` come from the root downwards."""
    gpu_units = set(files.gpu_units)
    compiling = [each for each in projects if each.amd or gpu_units & units_of(each.nvidia, files)] or projects
    if not compiling:
        return BuildParts()
    outermost = [each for each in compiling if not any(_encloses(other, each) for other in compiling)]
    by_default = {unit for each in outermost for unit in _default_units(each, files)}
    # A switch that is off by default and holds most GPU code is the one that the user turns on.
    possible = gpu_units.intersection(unit for each in outermost for unit in units_of(each.nvidia, files))
    is_on = len(by_default & gpu_units) * 2 > len(possible)
    is_known = is_on and all(each.nvidia_defaults.complete for each in outermost)
    on_request = {unit for each in compiling if is_known for unit in units_of(each.nvidia, files) - by_default}
    amd_entry = next((each.entry for each in outermost if each.amd), "")
    macros = {name for each in outermost if is_known for name in _option_macros(each)}
    return BuildParts(entry=outermost[0].entry, amd_entry=amd_entry, on_request=on_request, option_macros=macros)


def _option_macros(project: Project) -> set[str]:
    def defined(trace: Trace) -> set[str]:
        return {word.text.partition("=")[0] for role, word in trace.uses if role == "define"}

    on_amd = defined(project.amd.default_options) if project.amd else set()
    return defined(project.nvidia) - defined(project.nvidia_defaults) - on_amd


def _encloses(outer: Project, inner: Project) -> bool:
    return outer.folder != inner.folder and outer.holds(inner.entry)


def _default_units(project: Project, files: Files) -> set[str]:
    traces = [project.nvidia_defaults, *([project.amd.default_options] if project.amd else [])]
    return {unit for trace in traces for unit in units_of(trace, files)}
