"""Which arguments CMake gives to which source: its directories, targets and their properties."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from wavescope.discover.build.script_reader import Guards, Machine
from wavescope.discover.build.script_tree import locate
from wavescope.discover.build.word_lists import ANY, Value, Word, for_compiler, scalar, unsure
from wavescope.discover.kinds import suffix_of


class Entry(NamedTuple):
    word: Word
    guards: Guards  # under which it was added
    removed_under: tuple[Guards, ...] = ()


class Properties:
    def __init__(self) -> None:
        self.entries: dict[str, list[Entry]] = defaultdict(list)

    def add(self, name: str, value: Value, guards: Guards) -> None:
        self.entries[name] += (Entry(word, guards) for word in value)

    def remove(self, name: str, guards: Guards, spellings: set[str] | None = None) -> None:
        """All of a property, or the words with these spellings."""
        self.entries[name] = [
            each._replace(removed_under=(*each.removed_under, guards))
            if spellings is None or each.word.text in spellings
            else each
            for each in self.entries[name]
        ]

    def value(self, name: str, given: Guards) -> Value:
        """As it is whenever the conditions `given` hold."""
        return tuple(
            word if guards <= given and not removals else word._replace(sure=False)
            for word, guards, removals in self.entries.get(name, ())
            if not any(each <= given | guards for each in removals)
        )

    def copy(self) -> "Properties":
        copy = Properties()
        copy.entries.update({name: list(entries) for name, entries in self.entries.items()})
        return copy


@dataclass(eq=False)
class Directory:
    folder: str
    properties: Properties
    sources: dict[str, Properties] = field(default_factory=lambda: defaultdict(Properties))
    variables: dict[str, Value] = field(default_factory=dict)  # as they are at its end


@dataclass(eq=False)
class Target:
    directory: Directory
    guards: Guards
    properties: Properties
    is_compiled: bool


class Scopes:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.directory = Directory(machine.folder, Properties())
        self.languages: set[str] = set()
        self.targets: dict[str, list[Target]] = defaultdict(list)  # several if an unknown condition chooses
        self.aliases: dict[str, str] = {}

    def add_target(self, name: str, *, is_compiled: bool) -> Target:
        """It takes the directory's options as they are now, but its definitions as they are in the end."""
        properties = Properties()
        for inherited in ("COMPILE_OPTIONS", "LINK_LIBRARIES"):
            properties.entries[inherited] += self.directory.properties.entries[inherited]
        self._machine.spend(len(properties.entries["COMPILE_OPTIONS"]) // 4)
        self.targets[name].append(Target(self.directory, self._machine.guards, properties, is_compiled))
        return self.targets[name][-1]

    def named(self, name: str) -> list[Target]:
        return self.targets.get(self.aliases.get(name, name), [])

    def located(self, sources: Value) -> Value:
        return tuple(word._replace(text=locate(self._machine.folder, word.text)) for word in sources)

    def record_compilations(self) -> None:
        for target in (each for alike in self.targets.values() for each in alike if each.is_compiled):
            used = list(self._used_by(target))
            by_settings: dict[tuple[str, Properties | None], list[str]] = defaultdict(list)
            for word in self._with_interfaces(target, used, "SOURCES"):
                own = target.directory.sources.get(word.text)
                for language in self._languages_of(word.text, own, target):
                    by_settings[language, own].append(word.text)
            for (language, own), names in by_settings.items():
                self._machine.compile(names, self._arguments(target, used, language, own or Properties()))

    def _used_by(self, target: Target) -> Iterator[tuple[Target, bool]]:
        """The targets whose interfaces reach it, each with whether that is sure."""
        pending = list(target.properties.value("LINK_LIBRARIES", target.guards))
        seen = set()
        for word in pending:
            self._machine.spend()
            alike = self.named(word.text)
            for each in alike:
                if (use := (each, word.sure and len(alike) == 1)) not in seen:
                    seen.add(use)
                    yield use
                    further = each.properties.value("INTERFACE_LINK_LIBRARIES", target.guards)
                    pending += further if use[1] else unsure(further)

    def _with_interfaces(self, target: Target, used: list[tuple[Target, bool]], name: str) -> Value:
        words = list(target.properties.value(name, target.guards))
        for each, is_sure in used:
            value = each.properties.value(f"INTERFACE_{name}", target.guards)
            words += value if is_sure else unsure(value)
        self._machine.spend(len(words) // 4)
        return tuple(words)

    def _languages_of(self, name: str, own: Properties | None, target: Target) -> list[str]:
        if own and (chosen := scalar(own.value("LANGUAGE", target.guards))):
            return [chosen]
        suffix = suffix_of(name)
        if suffix not in ("cu", "hip") and not name.endswith(ANY):
            return ["C" if suffix == "c" else "CXX"]
        if self._machine.world.vendor == "nvidia":
            return ["CUDA"]
        # Without the HIP language, a project makes hipcc its C++ compiler, or has FindHIP run it.
        return ["HIP"] if "HIP" in self.languages or suffix == "hip" else ["CXX"]

    def _arguments(self, target: Target, used: list[tuple[Target, bool]], language: str, own: Properties) -> Value:
        """In the order of CMake's own command line."""
        given, directory = target.guards, target.directory
        definitions = (
            *directory.properties.value("COMPILE_DEFINITIONS", given),
            *self._with_interfaces(target, used, "COMPILE_DEFINITIONS"),
            *own.value("COMPILE_DEFINITIONS", given),
        )
        words = (
            *(word._replace(text="-D" + word.text.removeprefix("-D")) for word in definitions),
            *_language_flags(directory.variables, language),
            *directory.properties.value("DEFINITIONS", given),
            *target.properties.value("COMPILE_FLAGS", given),
            *_without_repeats(self._with_interfaces(target, used, "COMPILE_OPTIONS")),
            *own.value("COMPILE_FLAGS", given),
            *own.value("COMPILE_OPTIONS", given),
        )
        return for_compiler(words, "gpu" if language in ("CUDA", "HIP") else "host")


def _language_flags(variables: dict[str, Value], language: str) -> Value:
    name = f"CMAKE_{language}_FLAGS"
    build_type = scalar(variables["CMAKE_BUILD_TYPE"]) if "CMAKE_BUILD_TYPE" in variables else None
    if build_type is not None:
        return variables.get(name, ()) + variables.get(f"{name}_{build_type.upper()}", ())
    chosen = (word for each, value in variables.items() if each.startswith(f"{name}_") for word in value)
    return variables.get(name, ()) + unsure(tuple(chosen))


def _without_repeats(options: Value) -> Iterator[Word]:
    """CMake keeps the first of equal options, so `-DA -UA -DA` leaves A undefined."""
    seen = set()
    for word in options:
        if (word.text, word.compiler) not in seen or word.text in ("-D", "-U"):
            yield word
        if word.sure:
            seen.add((word.text, word.compiler))
