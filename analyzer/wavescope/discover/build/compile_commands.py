"""Reads a compilation database, which says exactly how one configuration was built."""

import posixpath
import shlex
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from wavescope.decoding import decode
from wavescope.discover.build.macros import Macros, macros_of
from wavescope.discover.build.script_tree import Files, may_be_compiled
from wavescope.discover.build.word_lists import Word
from wavescope.discover.build.world import compiler_vendor
from wavescope.discover.tree import Tree, printable, read_regular_file
from wavescope.errors import WavescopeError

_NAME = "compile_commands.json"


class _Entry(msgspec.Struct):
    file: str
    directory: str = ""
    command: str = ""
    arguments: list[str] = []


class Database(Struct):
    path: str
    is_for_amd: bool = False  # some unit is compiled as HIP
    macros: dict[str, list[Macros]] = {}  # by unit, for each time that it is compiled
    include_dirs: dict[str, None] = {}


def read_databases(tree: Tree, files: Files) -> list[Database]:
    """Those in the root and in build folders, which git mostly ignores."""
    databases = []
    for file in [*tree.root.glob(_NAME), *sorted(tree.root.glob(f"*build*/{_NAME}"))]:
        path = printable(file.relative_to(tree.root).as_posix())
        try:
            text = decode(read_regular_file(file))
            databases.append(_digest(path, msgspec.json.decode(text, type=list[_Entry]), files))
        except (WavescopeError, msgspec.DecodeError, ValueError, RecursionError) as error:
            files.problems[path] = f"not a compilation database: {error}"
    return databases


def _digest(path: str, entries: list[_Entry], files: Files) -> Database:
    database = Database(path)
    for entry in entries:
        # The tree may have been built elsewhere, so a path counts by its longest ending that exists here.
        source = posixpath.join(entry.directory, entry.file)
        exact = next((ending for ending in _endings(source) if ending in files.units), None)
        units = files.units_meant_by(exact or source) if may_be_compiled(source) else []
        if not units:
            continue
        quoted = any(mark in entry.command for mark in "\"'\\")
        arguments = entry.arguments or (shlex.split(entry.command) if quoted else entry.command.split())
        database.is_for_amd = database.is_for_amd or _compiles_hip(arguments)
        macros = macros_of(tuple(map(Word, arguments)))
        for unit in units:
            database.macros.setdefault(unit, []).append(macros)
        if exact:
            root = posixpath.normpath(source).removesuffix(exact)
            folders = (
                posixpath.normpath(posixpath.join(entry.directory, name)) for name in _values_of("-I", arguments)
            )
            database.include_dirs.update(
                {f"{folder}/".removeprefix(root).removesuffix("/"): None for folder in folders}
            )
    return database


def _endings(path: str) -> Iterator[str]:
    parts = posixpath.normpath(path.replace("\\", "/")).split("/")[-64:]
    return ("/".join(parts[index:]) for index in range(len(parts)))


def _values_of(option: str, arguments: list[str]) -> Iterator[str]:
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=False):
        if argument.startswith(option):
            yield argument.removeprefix(option) or following


def _compiles_hip(arguments: list[str]) -> bool:
    return (
        "hip" in _values_of("-x", arguments)
        or any(argument.startswith("--offload-arch=gfx") for argument in arguments)
        or any(compiler_vendor(argument) == "amd" for argument in arguments[:2])
    )
