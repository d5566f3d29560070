"""What a tree's build files say, drawn from the differences between their NVIDIA and AMD readings."""

import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from wavescope.discover.build.command_lines import CommandLine, grouped, macros_by_file, ungrouped
from wavescope.discover.build.compile_commands import Database, read_databases
from wavescope.discover.build.left_out import headers_beside, left_out_units
from wavescope.discover.build.macros import Macros, agreed, attribute_defines
from wavescope.discover.build.outer import outer_build_folder
from wavescope.discover.build.parts import BuildParts, build_parts
from wavescope.discover.build.projects import Project, read_projects, read_side_builds
from wavescope.discover.build.script_reader import Role, Trace
from wavescope.discover.build.script_tree import Files
from wavescope.discover.build.word_lists import ANY, SPACE
from wavescope.discover.find import list_files
from wavescope.discover.tree import Tree, printable
from wavescope.model import FileNote
from wavescope.runtime.cache import Cache, cache_key
from wavescope.runtime.workers import Failure, run_tasks

# unported: the project has no AMD build. The others say whether its AMD build, with default options, uses the word.
Reach = Literal["unported", "surely", "possibly", "never"]


class BuildUse(Struct, kw_only=True, frozen=True):
    """A word that reaches the compiler or the linker, at the place where it is written."""

    role: Role
    text: str  # with `*` for any part that is unknown
    path: str
    line: int
    reach: Reach


class BuildKnowledge(Struct, kw_only=True):
    nvidia: list[CommandLine] = []  # with default options
    amd: list[CommandLine] = []  # likewise, for the files of builds that know of AMD
    attribute_defines: list[str] = []  # such as `KERNEL=__global__`, for any file and with any options
    compiled: set[str] = set()  # the files that some build names as a unit
    undefines: list[str] = []  # what the NVIDIA build can define, and the default AMD build does not
    not_built: dict[str, str] = {}  # path -> reason; the file may still be included by another
    idle_headers: dict[str, str] = {}  # the same for headers, which count only where something includes them
    include_dirs: list[str] = []  # relative to the audited folder
    uses: list[BuildUse] = []
    parts: BuildParts = field(default_factory=BuildParts)
    unread: list[FileNote] = []  # build files that were not understood whole


def read_build(tree: Tree, cache: Cache | None = None) -> BuildKnowledge:
    outer = outer_build_folder(tree.root, is_one_file=tree.is_one_file)
    return _read(tree, cache or Cache(None), outer)


def _read(tree: Tree, cache: Cache, outer: Path | None = None) -> BuildKnowledge:
    files = Files(tree)
    has_scripts = tree.build_files or files.python_builds
    knowledge = _read_scripts_safely(tree, files, cache) if has_scripts else BuildKnowledge()
    beyond = _learn_from_outer_build(knowledge, tree, outer, cache) if outer else []
    knowledge.include_dirs += beyond
    if databases := read_databases(tree, files):
        _learn_from_databases(knowledge, databases, files)
    knowledge.idle_headers = headers_beside(knowledge.not_built, files)
    folders = dict.fromkeys(knowledge.include_dirs)
    knowledge.include_dirs = [name or "." for name in folders if files.is_folder(name) or name in beyond]
    knowledge.unread = _notes({note.path: note.reason for note in knowledge.unread} | files.problems)
    return knowledge


def _learn_from_outer_build(knowledge: BuildKnowledge, tree: Tree, folder: Path, cache: Cache) -> list[str]:
    """Takes its macros and returns its include folders. What it leaves out is not taken: the user asked for that."""
    outer = _read(list_files(folder), cache)
    below = printable(tree.root.relative_to(folder).as_posix())

    def from_root(path: str) -> str:
        return posixpath.relpath(f"/{path}", f"/{below}")

    audited = {posixpath.normpath(f"{below}/{path}"): path for path in tree.sources}

    def merged(own: list[CommandLine], others: list[CommandLine]) -> list[CommandLine]:
        given = {audited[path]: macros for path, macros in ungrouped(others).items() if path in audited}
        return grouped(ungrouped(own) | given)

    knowledge.nvidia, knowledge.amd = merged(knowledge.nvidia, outer.nvidia), merged(knowledge.amd, outer.amd)
    knowledge.compiled.update(audited[path] for path in outer.compiled if path in audited)
    knowledge.attribute_defines += outer.attribute_defines
    if outer.parts.amd_entry or not knowledge.parts.entry:
        knowledge.parts = outer.parts.seen_from(below)
    knowledge.unread += (
        FileNote(path=from_root(note.path), reason=note.reason)
        for note in outer.unread
        if tree.root.is_relative_to((folder / note.path).parent) or note.path.endswith((".cmake", ".mk", ".json"))
    )
    return list(map(from_root, outer.include_dirs))


def _notes(problems: dict[str, str]) -> list[FileNote]:
    return [FileNote(path=path, reason=reason) for path, reason in sorted(problems.items())]


def _read_scripts_safely(tree: Tree, files: Files, cache: Cache) -> BuildKnowledge:
    scripts = (*tree.build_files, *files.python_builds)
    key = cache_key("build", *tree.sources, *scripts, *map(files.text, scripts))
    if known := cache.get(key, BuildKnowledge):
        return known
    [result] = run_tasks(_read_scripts, [files], jobs=1)
    if isinstance(result, Failure):
        return BuildKnowledge(unread=_notes(dict.fromkeys(scripts, result.reason)))
    if not files.problems:  # a file that could not be read has no text to be known by
        cache.put(key, result)
    return result


def _read_scripts(files: Files) -> BuildKnowledge:
    projects = list(read_projects(files))
    # Undefined macros and include paths hold for the whole tree, so those of one project among several are of no use.
    main = [project for project in projects if all(map(project.holds, files.gpu_units))]
    ported = [(project, project.amd.default_options) for project in projects if project.amd]
    traces = [*(project.nvidia_defaults for project in projects), *(trace for _, trace in ported)]
    return BuildKnowledge(
        attribute_defines=attribute_defines(
            word.text
            for trace in (*traces, *(project.nvidia for project in projects))
            for role, word in trace.uses
            if role == "define"
        ),
        compiled={unit for trace in traces for units, _ in trace.compilations for unit in units},
        nvidia=grouped(macros_by_file(((project, project.nvidia_defaults) for project in projects), files)),
        amd=grouped(macros_by_file(ported, files)),
        undefines=_only_for_nvidia(main),
        not_built=left_out_units(projects, files),
        include_dirs=[folder for project in main for folder in project.ported_trace.include_dirs],
        uses=list(_uses(projects, list(read_side_builds(files)))),
        parts=build_parts(projects, files),
        unread=_notes(files.problems),
    )


def _defined(trace: Trace) -> set[str]:
    return {word.text.partition("=")[0] for role, word in trace.uses if role == "define"}


def _only_for_nvidia(projects: list[Project]) -> list[str]:
    for_nvidia: set[str] = set()
    for_amd: set[str] = set()
    for project in projects:
        if project.amd:
            for_amd |= _defined(project.amd.default_options)
            defaults = project.amd.default_options
            if project.amd.any_options.complete and defaults.complete and not defaults.defines_unknown:
                for_nvidia |= _defined(project.nvidia)
    return sorted(filter(str.isidentifier, for_nvidia - for_amd))


def _learn_from_databases(knowledge: BuildKnowledge, databases: list[Database], files: Files) -> None:
    """A database knows better than a reading of the scripts."""
    for_amd = [each for each in databases if each.is_for_amd]
    knowledge.compiled.update(unit for each in databases for unit in each.macros)
    knowledge.attribute_defines += attribute_defines(
        f"{name}={value}"
        for database in databases
        for alternatives in database.macros.values()
        for macros in alternatives
        for name, value in macros.certain.items()
    )
    knowledge.include_dirs += (for_amd or databases)[0].include_dirs
    knowledge.nvidia = grouped(ungrouped(knowledge.nvidia) | _recorded([d for d in databases if not d.is_for_amd]))
    if not for_amd:
        return
    recorded = _recorded(for_amd)
    knowledge.amd = grouped(ungrouped(knowledge.amd) | recorded)
    defined = {name for macros in recorded.values() for name in (*macros.certain, *macros.doubtful)}
    knowledge.undefines = [name for name in knowledge.undefines if name not in defined]
    reason = f"the AMD build in {for_amd[0].path} does not compile it"
    reasons = dict.fromkeys(files.gpu_units, reason) | knowledge.not_built
    knowledge.not_built = {path: reasons[path] for path in sorted(reasons.keys() - recorded.keys())}


def _recorded(databases: list[Database]) -> dict[str, Macros]:
    units = {unit for database in databases for unit in database.macros}
    return {unit: agreed([each for database in databases for each in database.macros.get(unit, ())]) for unit in units}


def _uses(projects: list[Project], side_builds: list[Project]) -> Iterator[BuildUse]:
    ported_folders = {project.folder for project in projects if project.amd}
    reaches: dict[tuple[str, int, Role, str], Reach] = {}
    for project in (*projects, *side_builds):
        parts = project.folder.split("/")
        is_ported = project.amd or any("/".join(parts[:depth]) in ported_folders for depth in range(len(parts) + 1))
        for role, word in project.nvidia.uses:
            reaches.setdefault((word.path, word.line, role, word.text), "never" if is_ported else "unported")
        for role, word in project.amd.default_options.uses if project.amd else ():
            key = word.path, word.line, role, word.text
            reaches[key] = "surely" if word.sure or reaches.get(key) == "surely" else "possibly"
    for (path, line, role, text), reach in sorted(reaches.items()):
        if role != "define":
            yield BuildUse(
                role=role, text=text.replace(ANY, "*").replace(SPACE, " "), path=path, line=line, reach=reach
            )
