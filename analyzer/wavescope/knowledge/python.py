"""GPU languages and packages in Python: `rules/python.toml`, and `rules/libdevice.toml`, which is generated."""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from typing import Literal

from msgspec import Struct

from wavescope.knowledge.loading import load_toml
from wavescope.model import Work


class Language(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    kernels: tuple[str, ...]  # decorators
    helpers: tuple[str, ...] = ()
    by_use: bool = False  # one decorator marks kernels and helpers
    by_subscript: bool = False  # launched as `kernel[grid](...)`
    has_options: bool = False  # Triton's
    builders: tuple[str, ...] = ()  # decorators of functions that may only build a kernel
    targeted: tuple[str, ...] = ()  # those that make one with `target="cuda"`
    work: Work | None = None  # None if it compiles for AMD GPUs
    ported_by: str = ""  # a word that shows that the tree turns to a back end for AMD
    status: str = ""
    advice: str = ""
    source: str

    @property
    def is_portable(self) -> bool:
        return self.work is None


class NameFact(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    names: str
    rule: str
    effect: str
    advice: str
    work: Work = "mechanical"
    source: str


class Package(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    id: str
    name: str
    modules: tuple[str, ...] = ()  # none if its build for ROCm is imported by the same name
    distributions: str
    ported_by: str = ""  # a word that shows that the tree turns to the port
    alternative: str
    work: Work = "rework"
    source: str


class Compiler(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A function that compiles CUDA from a string."""

    library: str
    function: str
    form: Literal["source", "elementwise", "reduction", "pycuda"] = "source"
    keyword: str = ""
    position: int = 0


class PythonTable(Struct, kw_only=True, forbid_unknown_fields=True, dict=True):
    installed: frozenset[str]
    device_libraries: tuple[str, ...]
    nvidia_modules: tuple[str, ...]
    nvidia_options: dict[str, str]
    precisions: dict[str, list[str]]
    ocp_types: tuple[str, ...]
    fnuz_types: tuple[str, ...]
    transparent: frozenset[str]
    decorator_factories: frozenset[str]
    other_devices: frozenset[str]
    tensor_fields: frozenset[str]
    views: frozenset[str]
    vendor_words: str
    setting_words: str
    value_words: str
    support_tests: tuple[str, ...]
    capability_tests: tuple[str, ...]
    vendors: dict[str, str]
    meanings: dict[str, str]
    aliases: dict[str, str]
    renamed: dict[str, str]
    c_types: dict[str, str]
    unchecked: dict[str, str]
    language: list[Language]
    name: list[NameFact]
    package: list[Package]
    compiler: list[Compiler]

    def __hash__(self) -> int:
        return id(self)

    @cached_property
    def known_imports(self) -> frozenset[str]:
        modules = (module for each in self.package for module in each.modules)
        return self.installed.union(module.partition(".")[0] for module in (*modules, *self.device_libraries))

    @cache  # noqa: B019 (the one table lives as long as the process)
    def names_a_guard(self, text: str) -> bool:
        return bool(re.search(f"{self.vendor_words}|{self.setting_words}", text.lower()))

    @cached_property
    def vendor_pattern(self) -> re.Pattern[str]:
        return re.compile(self.vendor_words, re.IGNORECASE)

    @cached_property
    def value_pattern(self) -> re.Pattern[str]:
        return re.compile(self.value_words, re.IGNORECASE)

    @cached_property
    def compiler_words(self) -> list[str]:
        return sorted({each.function for each in self.compiler})

    def is_capability_test(self, name: str) -> bool:
        return name in self.capability_tests

    def is_known_on_device(self, name: str) -> bool:
        return f"{name}.".startswith(tuple(f"{each}." for each in (*self.device_libraries, *self.installed)))

    def is_device_decorator(self, names: Iterable[str]) -> bool:
        return not {"jit", "kernel", "prim_func", "macro", "extern"}.isdisjoint(names)

    def language_of(self, decorator: str) -> Language | None:
        return next(
            (
                each
                for each in self.language
                if decorator in (*each.kernels, *each.helpers, *each.builders, *each.targeted)
            ),
            None,
        )

    def compiler_of(self, name: str) -> Compiler | None:
        library, last = name.partition(".")[0], name.rpartition(".")[2]
        return next((each for each in self.compiler if each.function == last and each.library == library), None)

    def required(self, requirement: str) -> Package | None:
        spelled = requirement.strip().lower().replace("_", "-")
        found = self._distributions.match(spelled)
        return self.package[int(found.lastgroup[1:])] if found and found.lastgroup else None

    @cached_property
    def _distributions(self) -> re.Pattern[str]:
        groups = (f"(?P<p{number}>{each.distributions})" for number, each in enumerate(self.package))
        return re.compile(rf"(?:{'|'.join(groups)})(?![\w.-])")

    def is_flag(self, name: str) -> bool:
        return bool(self.meaning_of(name))

    def is_for_others(self, name: str) -> bool:
        return bool(re.search(rf"(?:^|_)(?:{self.vendors['other']})(?:_|$)", name))

    def is_for_amd(self, name: str) -> bool:
        return bool(re.search(rf"(?<![a-z])(?:{self.vendors['amd']})(?![a-z])", name))

    def nvidia_backend_in(self, name: str) -> str:
        found = re.search(self.vendors["nvidia_backends"], name, re.IGNORECASE)
        return found[0] if found else ""

    def amd_twins(self, name: str) -> list[str]:
        """What the counterpart for AMD of a file or a method would be called."""
        word = re.search(rf"(?<![a-z])(?:{self.vendors['nvidia']})(?![a-z])", name)
        others = self.vendors["amd"].split("|") if word else ()
        return [name[: word.start()] + each + name[word.end() :] for each in others if word]

    @cache  # noqa: B019
    def meaning_of(self, name: str) -> str:
        return next((key for key, pattern in self.meanings.items() if re.fullmatch(pattern, name, re.IGNORECASE)), "")

    @cache  # noqa: B019
    def canonical(self, name: str) -> str:
        """A project's module that is not in the audited folder often hands Triton's on under their usual names."""
        for old, new in self.renamed.items():
            if f"{name}.".startswith(f"{old}."):
                return new + name[len(old) :]
        holder, _, last = name.rpartition(".")
        return (
            self.aliases[last] if last in self.aliases and holder.partition(".")[0] not in self.known_imports else name
        )

    @cache  # noqa: B019
    def package_of(self, module: str) -> Package | None:
        return next((x for x in self.package if any(f"{module}.".startswith(f"{each}.") for each in x.modules)), None)

    @cache  # noqa: B019
    def name_fact(self, name: str) -> NameFact | None:
        return next((each for each in self.name if re.fullmatch(each.names, name, re.VERBOSE)), None)

    def unchecked_reason(self, name: str) -> str:
        return next((reason for pattern, reason in self.unchecked.items() if re.fullmatch(pattern, name)), "")


class Libdevice(Struct, frozen=True, forbid_unknown_fields=True):
    triton: str
    portable: frozenset[str]
    nvidia_only: frozenset[str]


@cache
def python_table() -> PythonTable:
    return load_toml("python.toml", PythonTable)


@cache
def libdevice_table() -> Libdevice:
    return load_toml("libdevice.toml", Libdevice)


def package_named(package_id: str) -> Package:
    return next(each for each in python_table().package if each.id == package_id)
