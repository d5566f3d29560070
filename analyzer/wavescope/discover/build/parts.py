"""Which builds a tree has, and which of its units they compile only on request."""

import posixpath
from collections.abc import Iterable, Sequence

from msgspec import Struct

from wavescope.discover.build.projects import Project, units_of
from wavescope.discover.build.script_reader import Trace
from wavescope.discover.build.script_tree import Files

_FEWEST = 0.25  # of the GPU units


class BuildParts(Struct, kw_only=True):
    entry: str = ""  # the script that starts the main build
    amd_entry: str = ""  # that of a build that knows of AMD
    on_request: set[str] = set()  # the units that the main build, with default options, does without
    apart: set[str] = set()  # the units of other builds, where the main one compiles no GPU code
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
    amd_entry = next((each.entry for each in outermost if each.amd), "")
    parts = BuildParts(entry=outermost[0].entry, amd_entry=amd_entry)
    possible = gpu_units.intersection(unit for each in outermost for unit in _named_units(each.nvidia, files))
    if not possible:
        parts.apart = {unit for each in compiling if not each.amd for unit in _named_units(each.nvidia, files)}
    on_amd = [each.amd.default_options if each.amd else each.nvidia_defaults for each in outermost]
    for defaults in on_amd, [each.nvidia_defaults for each in outermost]:
        by_default = {unit for trace in defaults for unit in _named_units(trace, files)}
        # A switch that is off by default and holds nearly all GPU code is the one that the user turns on.
        if all(trace.complete for trace in defaults) and len(by_default & gpu_units) > _FEWEST * len(possible):
            built = by_default.union(*(_named_units(trace, files) for trace in on_amd))
            parts.on_request = {unit for each in compiling for unit in _named_units(each.nvidia, files)} - built
            parts.option_macros = _defined(each.nvidia for each in outermost) - _defined([*defaults, *on_amd])
            break
    return parts


def _defined(traces: Iterable[Trace]) -> set[str]:
    return {word.text.partition("=")[0] for trace in traces for role, word in trace.uses if role == "define"}


def _encloses(outer: Project, inner: Project) -> bool:
    return outer.folder != inner.folder and outer.holds(inner.entry)


def _named_units(trace: Trace, files: Files) -> set[str]:
    """Without what only a rule such as `rm *.o` names, which may be any unit of the tree."""
    names = {name for name in trace.names if posixpath.basename(name) not in ("*.o", "*.obj")}
    return units_of(Trace(names=names), files)
