"""The CMake commands that set variables."""

import posixpath
import re

from wavescope.discover.build.cmake_values import UNSET, regex_matches
from wavescope.discover.build.script_reader import Machine
from wavescope.discover.build.script_tree import absolute, locate
from wavescope.discover.build.word_lists import ANY, UNKNOWN, Value, Word, concatenate, either, is_exact, scalar, texts
from wavescope.discover.build.world import switch_vendor

PARENT = "^"  # before the name of a variable that is to be set in the enclosing scope
_CACHE = "$"  # before the name of an option: its value, which a variable of that name hides

_COMPILER_SETTING = re.compile(r"CMAKE_(C|CXX|CUDA|HIP)_FLAGS\w*|(CUDA|HIP)_(?:NVCC|HIPCC|CLANG)_FLAGS\w*")


def enter_scope(machine: Machine) -> dict[str, Value]:
    parent = machine.variables
    machine.spend(len(parent) // 64)
    machine.variables = {name: value for name, value in parent.items() if name[:1] != PARENT}
    return parent


def leave_scope(machine: Machine, parent: dict[str, Value]) -> None:
    for key, value in machine.variables.items():
        if key[:1] == PARENT:
            parent[key[1:]] = either([value, parent.get(key[1:], ())]) if UNKNOWN[0] in value else value
    machine.variables = parent


def pass_to_unknown(machine: Machine, words: Value) -> None:
    """A command that we cannot follow may build what it is given, and change the variables that it names."""
    machine.mention(words)
    for word in words:
        if (value := machine.variables.get(word.text)) is not None:
            machine.spend(len(value))
            machine.mention(value)
            machine.variables[word.text] = either([value, UNKNOWN])


def assign(machine: Machine, command: str, arguments: list[Value]) -> bool:
    """Carry out a command that sets a variable; False if it is none that we know."""
    words = tuple(word for value in arguments for word in value)
    match command, texts(words):
        case "set" | "unset", [name] if len(arguments) == 1:
            unset(machine, name)
        case "set", [name, *_]:
            _set(machine, name, words[1:])
            if len(words) == 1:
                machine.variables[UNSET + name] = (Word("0"),)  # an empty string; an empty list would be no argument
        case "unset", [name, "PARENT_SCOPE"]:
            machine.variables[PARENT + name] = ()
            machine.variables[PARENT + UNSET + name] = (Word("1"),)
        case "unset", [name, *_]:
            if machine.variables.pop(_CACHE + name, None) == machine.variables.get(name):
                unset(machine, name)
        case "option" | "cmake_dependent_option", [name, *_]:
            default = arguments[2] if len(arguments) > 2 else (Word("OFF"),)
            _declare_option(machine, name, default if command == "option" else UNKNOWN)
        case "list" | "string", ["APPEND" | "PREPEND", name, *_]:
            _store(machine, name, machine.variables.get(name, _initial(name)) + words[2:])
        case "list", ["REMOVE_DUPLICATES" | "SORT" | "REVERSE", *_]:
            pass
        case "list", ["REMOVE_ITEM", name, *_]:
            _remove(machine, name, words[2:])
        case "list", ["FILTER", name, "INCLUDE" | "EXCLUDE" as mode, "REGEX", _]:
            _filter(machine, name, scalar(words[4:]), keep=mode == "INCLUDE")
        case "string", ["STRIP", *_, name]:
            _store(machine, name, words[1:-1])
        case "list", ["JOIN", source, *_, name]:
            _store(machine, name, machine.lookup(source))
        case "list", ["TRANSFORM", name, "PREPEND", _]:
            items = (concatenate([words[3:], (_surely(word),)], "", 0) for word in machine.lookup(name))
            _store(machine, name, either([tuple(word for item in items for word in item), UNKNOWN]))
        case "string", ["TOUPPER" | "TOLOWER" as operation, *_, name]:
            change = str.upper if operation == "TOUPPER" else str.lower
            _store(machine, name, tuple(word._replace(text=change(word.text)) for word in words[1:-1]))
        case "file", ["GLOB" | "GLOB_RECURSE" as operation, name, *_]:
            patterns = tuple(word for word in words[2:] if "." in word.text or "*" in word.text)
            _store(machine, name, machine.glob(patterns, recursive=operation == "GLOB_RECURSE"))
        case "aux_source_directory", [folder, name]:
            _store(machine, name, machine.variables.get(name, ()) + machine.glob((Word(f"{folder}/*"),)))
        case "get_filename_component", [name, path, "ABSOLUTE" | "REALPATH" | "DIRECTORY" | "PATH" as part] if is_exact(
            words
        ):
            result = (
                posixpath.dirname(path) if part in ("DIRECTORY", "PATH") else absolute(locate(machine.folder, path))
            )
            _store(machine, name, (words[1]._replace(text=result),))
        case "cmake_parse_arguments", _ if len(arguments) >= 4:
            _parse_arguments(machine, arguments)
        case _:
            return False
    return True


def unset(machine: Machine, name: str) -> None:
    machine.variables[name] = machine.variables.get(_CACHE + name, ())
    machine.variables[UNSET + name] = UNKNOWN if _CACHE + name in machine.variables else (Word("1"),)


def _surely(word: Word) -> Word:
    return word._replace(sure=True)


def _initial(name: str) -> Value:
    return UNKNOWN if name.startswith("CMAKE_") else ()


def _set(machine: Machine, name: str, value: Value) -> None:
    spelled = texts(value)
    if spelled[-1:] == ["PARENT_SCOPE"]:
        machine.variables[PARENT + name] = value[:-1]
        machine.variables[PARENT + UNSET + name] = UNKNOWN
    elif "CACHE" not in spelled:
        _store(machine, name, value)
    elif spelled[-1] == "FORCE" or "INTERNAL" in spelled:
        value = value[: spelled.index("CACHE")]
        machine.mention(value)  # it is now visible everywhere, which we do not follow
        _store(machine, name, value)
        machine.variables[PARENT + name] = machine.variables[_CACHE + name] = value
    else:
        _declare_option(machine, name, value[: spelled.index("CACHE")])


def _declare_option(machine: Machine, name: str, default: Value) -> None:
    old = machine.variables.get(name)
    if old is None or (not old and texts(machine.variables.get(UNSET + name, ())) == ["1"]):
        _store(machine, name, machine.option(name, default))
        machine.variables[_CACHE + name] = machine.variables.get(name, UNKNOWN)
    elif UNKNOWN[0] in old and switch_vendor(name):  # only some ways here have set it
        _store(machine, name, either([tuple(word for word in old if word != UNKNOWN[0]), machine.switch(name)]))


def _store(machine: Machine, name: str, value: Value) -> None:
    if ANY in name:
        machine.mention(value)
        return
    machine.spend(len(value) // 16)
    machine.variables[name] = value
    machine.variables.pop(UNSET + name, None)
    if name == "CMAKE_CUDA_ARCHITECTURES" and machine.world.vendor == "nvidia":
        machine.use("architecture", value)
    elif name in ("CMAKE_CXX_STANDARD", "CMAKE_CUDA_STANDARD", "CMAKE_HIP_STANDARD"):
        machine.use_standard(name, value)
    elif setting := _COMPILER_SETTING.fullmatch(name):
        vendor = switch_vendor(setting[1] or setting[2])
        if vendor in (None, machine.world.vendor) and not (machine.world.defaults and name.endswith("_DEBUG")):
            machine.spend(len(value))
            machine.use_arguments(value, gpu_compiler=vendor is not None)


def _remove(machine: Machine, name: str, items: Value) -> None:
    certain = {word.text for word in items if word.sure and ANY not in word.text}
    kept = tuple(word for word in machine.lookup(name) if word.text not in certain)
    machine.spend(len(kept) // 4)
    machine.variables[name] = kept if is_exact(items) else either([kept, UNKNOWN])


def _filter(machine: Machine, name: str, regex: str | None, *, keep: bool) -> None:
    verdicts = [(word, regex_matches(regex, word.text)) for word in machine.lookup(name)]
    machine.spend(len(verdicts))
    machine.variables[name] = tuple(
        word._replace(sure=word.sure and verdict is not None) for word, verdict in verdicts if verdict in (keep, None)
    )


def _parse_arguments(machine: Machine, arguments: list[Value]) -> None:
    if scalar(arguments[0]) == "PARSE_ARGV":
        arguments, given = arguments[2:], machine.lookup("ARGV")
    else:
        given = tuple(word for value in arguments[4:] for word in value)
    prefix = scalar(arguments[0])
    if prefix is None or len(arguments) < 4 or not all(map(is_exact, arguments[1:4])):
        machine.mention(given)
        return
    flags = set(texts(arguments[1]))
    unparsed = "UNPARSED_ARGUMENTS"
    parsed: dict[str, list[Word]] = {word.text: [] for value in arguments[1:4] for word in value} | {unparsed: []}
    keyword = unparsed
    machine.spend(len(given))
    for word in given:
        if word.text in flags:
            parsed[word.text], keyword = [word._replace(text="TRUE")], unparsed
        elif word.text in parsed:
            keyword = word.text
        else:
            parsed[keyword].append(word)
            if keyword in texts(arguments[2]) and word.sure:
                keyword = unparsed
    machine.variables.update({f"{prefix}_{name}": tuple(value) for name, value in parsed.items()})
