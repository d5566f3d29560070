"""The CMake commands that say what is built, and how."""

import re

from wavescope.discover.build.script_reader import Machine
from wavescope.discover.build.script_tree import absolute
from wavescope.discover.build.word_lists import Value, Word, texts
from wavescope.discover.build.world import switch_vendor

_KEYWORDS = frozenset({"PUBLIC", "PRIVATE", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"})
_PROPERTY = re.compile(r"[A-Z]+(_[A-Z]+)+|LANGUAGE|SOURCES")


def use_build_command(machine: Machine, command: str, words: Value) -> bool:
    """Record what a command builds with; False if it is none that we know."""
    operands = tuple(word for word in words[command.startswith("target_") :] if word.text not in _KEYWORDS)
    match command.removeprefix("target_").removeprefix("add_"):
        case "project":
            for name in ("PROJECT_SOURCE_DIR", f"{words[0].text}_SOURCE_DIR"):
                machine.variables[name] = (Word(absolute(machine.folder)),)
            _use_languages(machine, tuple(word for word in words[1:] if word.text in ("CUDA", "HIP")))
        case "enable_language":
            _use_languages(machine, words)
        case "find_package" if "REQUIRED" in texts(words) or switch_vendor(words[0].text) == "amd":
            _use_languages(machine, words[:1])
        case "library" | "executable" | "sources":
            machine.trace.targets.add(words[0].text)
            machine.mention(words)
        case "cuda_add_library" | "cuda_add_executable" | "hip_add_library" | "hip_add_executable":
            machine.use_arguments(words)
        case "compile_options" | "definitions" | "link_options":
            machine.use_arguments(
                tuple(word._replace(sure=False) if word.compiler == "host" else word for word in operands)
            )
        case "compile_definitions":
            machine.use("define", tuple(word._replace(text=word.text.removeprefix("-D")) for word in operands))
        case "include_directories":
            machine.use_include_dirs(operands)
        case "link_libraries":
            machine.use("library", tuple(word._replace(text=word.text.removeprefix("-l")) for word in operands))
        case "set_target_properties" | "set_source_files_properties" | "set_property":
            _use_properties(machine, words)
        case _:
            return False
    return True


def _use_languages(machine: Machine, names: Value) -> None:
    for word in names:
        machine.use_toolchain(switch_vendor(word.text), word)


def _use_properties(machine: Machine, words: Value) -> None:
    name = ""
    for word in words:
        if word.text in ("PROPERTY", "PROPERTIES") or (name and _PROPERTY.fullmatch(word.text)):
            name = word.text
        elif name == "CUDA_ARCHITECTURES":
            if machine.world.vendor == "nvidia":
                machine.use("architecture", (word,))
        elif name in ("CUDA_STANDARD", "HIP_STANDARD"):
            machine.use_standard(name, (word,))
        elif name in ("COMPILE_FLAGS", "COMPILE_OPTIONS"):
            machine.use("flag", (word,))
        elif name:
            machine.mention((word,))  # a property may carry a list of sources to another directory
