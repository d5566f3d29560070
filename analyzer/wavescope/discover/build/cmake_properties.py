"""The CMake commands that make targets and set properties, carried out on `Scopes`."""

import re
from itertools import takewhile

from wavescope.discover.build.cmake_scopes import Properties, Scopes
from wavescope.discover.build.script_reader import Guards, Machine
from wavescope.discover.build.word_lists import ANY, Value, Word, is_exact, texts, unsure

_MAKES_TARGET = re.compile(r"(?:\w+_)?add_(?:library|executable|module)")
_TARGET_KEYWORD = re.compile(r"[A-Z_]+")
_ALSO_FOR_USERS = {"PRIVATE": ("",), "PUBLIC": ("", "INTERFACE_"), "INTERFACE": ("INTERFACE_",)}
_ADDED_BY = {
    "compile_definitions": "COMPILE_DEFINITIONS",
    "compile_options": "COMPILE_OPTIONS",
    "link_libraries": "LINK_LIBRARIES",
    "sources": "SOURCES",
}
_UNKNOWN_CONDITION: Guards = frozenset({-1})


def set_properties(machine: Machine, scopes: Scopes, command: str, arguments: list[Value]) -> None:
    words = tuple(word for value in arguments for word in value)
    guards, directory = machine.guards, scopes.directory.properties
    if _MAKES_TARGET.fullmatch(command):
        _add_target(machine, scopes, command, words)
    elif command in ("project", "enable_language"):
        scopes.languages.update(texts(words))
    elif command == "add_definitions":
        directory.add("COMPILE_DEFINITIONS", tuple(word for word in words if _defines(word)), guards)
        directory.add("DEFINITIONS", tuple(word for word in words if not _defines(word)), guards)
    elif command == "remove_definitions":
        spellings = {each for word in words for each in (word.text, word.text.removeprefix("-D"))}
        for name in ("COMPILE_DEFINITIONS", "DEFINITIONS"):
            is_known = all(ANY not in word.text for word in words)
            directory.remove(name, _if_exact(words, guards), spellings if is_known else None)
    elif command.startswith("target_") and (added := _ADDED_BY.get(command.removeprefix("target_"))):
        _add_to_target(scopes, added, words, guards)
    elif added := _ADDED_BY.get(command.removeprefix("add_")):
        directory.add(added, words, guards)
    elif command == "set_property" and "PROPERTY" in texts(words):
        _set_property(scopes, words, guards)
    elif command.startswith("set_") and command.endswith("_properties"):
        _set_pairs(scopes, command.split("_")[1].upper(), arguments, guards)


def _defines(word: Word) -> bool:
    return word.text.startswith("-D") and word.text != "-D"


def _if_exact(words: Value, guards: Guards) -> Guards:
    return guards if is_exact(words) else guards | _UNKNOWN_CONDITION


def _add_target(machine: Machine, scopes: Scopes, command: str, words: Value) -> None:
    name, *rest = texts(words)
    if rest[:1] == ["ALIAS"]:
        scopes.aliases[name] = rest[-1]
        return
    target = scopes.add_target(name, is_compiled={"INTERFACE", "IMPORTED"}.isdisjoint(rest))
    sources = tuple(word for word in words[1:] if not _TARGET_KEYWORD.fullmatch(word.text) and word.text[:1] != "-")
    target.properties.add("SOURCES", scopes.located(sources), machine.guards)
    if command.startswith(("cuda_", "hip_")):  # FindCUDA and FindHIP, which run the compiler themselves
        flags = machine.variables.get("CUDA_NVCC_FLAGS" if command[0] == "c" else "HIP_HIPCC_FLAGS", ())
        target.properties.add("COMPILE_FLAGS", flags + unsure(words), machine.guards)


def _add_to_target(scopes: Scopes, name: str, words: Value, guards: Guards) -> None:
    prefixes: tuple[str, ...] = _ALSO_FOR_USERS["PUBLIC"]
    holders = _holders(scopes, "TARGET", words[:1], guards)
    for word in words[1:]:
        if keyword := _ALSO_FOR_USERS.get(word.text.removeprefix("LINK_")):
            prefixes = keyword
            continue
        for properties, under in holders:
            for prefix in prefixes:
                properties.add(prefix + name, scopes.located((word,)) if name == "SOURCES" else (word,), under)


def _holders(scopes: Scopes, kind: str, names: Value, guards: Guards) -> list[tuple[Properties, Guards]]:
    """What a command sets properties of, each with the conditions under which it does."""
    if kind == "DIRECTORY":
        is_this_one = all(word.text == scopes.directory.folder for word in scopes.located(names))
        return [(scopes.directory.properties, guards)] if is_this_one else []
    if kind == "SOURCE":
        names = tuple(takewhile(lambda word: not word.text.endswith("DIRECTORY"), names))
        return [(scopes.directory.sources[word.text], _if_exact((word,), guards)) for word in scopes.located(names)]
    if kind != "TARGET":
        return []
    found = []
    for word in names:
        alike = scopes.named(word.text)
        if ANY in word.text:  # most likely the one that was just made under the same unknown name
            alike = alike[-1:] or [each for targets in scopes.targets.values() for each in targets]
        found += [(each.properties, _if_exact((word,), guards)) for each in alike]
    return found


def _set_property(scopes: Scopes, words: Value, guards: Guards) -> None:
    cut = texts(words).index("PROPERTY")
    names = tuple(word for word in words[1:cut] if not word.text.startswith("APPEND"))
    for properties, under in _holders(scopes, words[0].text, names, guards) if words[cut + 1 :] else ():
        _store(scopes, properties, words[cut + 1].text, words[cut + 2 :], under, appends=len(names) < cut - 1)


def _set_pairs(scopes: Scopes, kind: str, arguments: list[Value], guards: Guards) -> None:
    cut = next((index for index, value in enumerate(arguments) if texts(value) == ["PROPERTIES"]), len(arguments))
    holders = _holders(scopes, kind, tuple(word for value in arguments[:cut] for word in value), guards)
    for name, value in zip(arguments[cut + 1 :: 2], arguments[cut + 2 :: 2], strict=False):
        for properties, under in holders:
            _store(scopes, properties, "".join(texts(name)), value, under, appends=False)


def _store(scopes: Scopes, properties: Properties, name: str, value: Value, guards: Guards, *, appends: bool) -> None:
    if not appends:
        properties.remove(name, guards)
    properties.add(name, scopes.located(value) if name.endswith("SOURCES") else value, guards)
