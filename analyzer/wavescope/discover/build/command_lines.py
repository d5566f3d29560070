"""The macros that each file is compiled with, from all the builds that compile it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from wavescope.discover.build.macros import Macros, agreed, in_doubt
from wavescope.discover.build.projects import Project
from wavescope.discover.build.script_reader import Trace
from wavescope.discover.build.script_tree import Files


class CommandLine(Struct, frozen=True):
    macros: Macros
    files: list[str]  # a header counts only where nothing includes it


def macros_by_file(builds: Iterable[tuple[Project, Trace]], files: Files) -> dict[str, Macros]:
    """A file that no build names may be among the sources that one of them works out in a way that we do not follow."""
    named: dict[str, list[Macros]] = defaultdict(list)
    unnamed: list[tuple[Project, Macros]] = []
    for project, trace in builds:
        for units, macros in trace.compilations:
            macros = macros if trace.complete else in_doubt(macros)
            for unit in units:
                named[unit].append(macros)
        if trace.compilations:
            open_ended = [macros for units, macros in trace.compilations if not units] if trace.complete else []
            unnamed.append((project, agreed(open_ended or [Macros(), *(each for _, each in trace.compilations)])))
    found = {unit: agreed(list({id(each): each for each in alike}.values())) for unit, alike in named.items()}
    by_holders: dict[tuple[int, ...], Macros] = {}
    for path in (*files.units, *files.headers) if unnamed else ():
        if path not in found and (key := tuple(n for n, (each, _) in enumerate(unnamed) if each.holds(path))):
            found[path] = by_holders[key] = by_holders.get(key) or agreed([unnamed[n][1] for n in key])
    return found


def grouped(by_file: Mapping[str, Macros]) -> list[CommandLine]:
    groups: dict[object, CommandLine] = {}
    for path, macros in sorted(by_file.items()):
        key = tuple(macros.certain.items()), macros.doubtful, macros.conflicting
        groups.setdefault(key, CommandLine(macros, [])).files.append(path)
    return list(groups.values())


def ungrouped(command_lines: Iterable[CommandLine]) -> dict[str, Macros]:
    return {path: each.macros for each in command_lines for path in each.files}
