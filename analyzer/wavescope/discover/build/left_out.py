"""The files that a project builds for NVIDIA and not for AMD."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping

from wavescope.discover.build.projects import Project, units_of
from wavescope.discover.build.script_reader import Trace
from wavescope.discover.build.script_tree import Files


def left_out_units(projects: list[Project], files: Files) -> dict[str, str]:
    """Units that a project builds for NVIDIA and that nothing in the tree may build for AMD, with any options."""
    reasons: dict[str, str] = {}
    for project in projects:
        if project.amd and project.amd.any_options.complete:
            only_nvidia = Trace(names=project.nvidia.names - project.amd.any_options.names)
            for path in filter(project.holds, units_of(only_nvidia, files)):
                reasons.setdefault(path, f"{project.entry} builds it only for NVIDIA")
    traces = [project.ported_trace for project in projects] if reasons else []
    built = units_of(Trace(names={name for trace in traces for name in trace.names}), files)
    return {path: reasons[path] for path in sorted(reasons.keys() - built)}


def headers_beside(left_out: Mapping[str, str], files: Files) -> dict[str, str]:
    """The headers of folders whose units are all left out. If nothing includes one, generated sources do, or none.

    A folder with no units goes with those of its name, as `include/x/flash` does with `src/flash`.
    """
    by_folder, by_name = defaultdict(list), defaultdict(list)
    for unit in files.units if left_out else ():
        folder = posixpath.dirname(unit)
        by_folder[folder].append(unit in left_out)
        by_name[posixpath.basename(folder)].append(unit in left_out)
    found = {}
    for header in files.headers if left_out else ():
        folder = posixpath.dirname(header)
        if all(by_folder.get(folder) or by_name.get(posixpath.basename(folder)) or [False]):
            found[header] = "the AMD build neither includes it nor compiles the sources beside it"
    return found
