"""The weights of the effort model: `rules/effort.toml`."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal

from msgspec import Struct

from wavescope.knowledge.loading import load_toml
from wavescope.model import Basis, Category, Finding, Work

Renaming = Literal["own", "pytorch"]  # who turns CUDA's names into HIP's


class Weight(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The lines that a porter changes for each line that a rule marks."""

    id: str = ""
    rules: tuple[str, ...] = ()  # globs
    subjects: tuple[str, ...] = ()  # empty for all
    work: tuple[Work, ...] = ("mechanical", "rework")
    lines: float
    basis: Basis = "judgement"
    touches_width: bool = False  # the edit takes the lines around it along: see `Width`

    def prices(self, finding: Finding, work: Work) -> bool:
        is_named = any(fnmatchcase(finding.rule, rule) for rule in self.rules)
        return is_named and work in self.work and (not self.subjects or finding.subject in self.subjects)


class Width(Struct, frozen=True, forbid_unknown_fields=True):
    """Which lines depend on the warp's width, and what each costs beside a warp-level edit."""

    names: str
    rules: tuple[str, ...]
    line: Weight


class BuildSystem(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    script: str  # a pattern for its name
    detail: str
    headers: str = ""  # a pattern for the start of a header that the sources must include
    renaming: Renaming = "own"

    def starts_at(self, name: str) -> bool:
        return re.fullmatch(self.script, name) is not None

    def suits(self, headers: Iterable[str]) -> bool:
        return not self.headers or any(re.match(self.headers, header) for header in headers)


class Bindings(Struct, frozen=True, forbid_unknown_fields=True):
    suffixes: frozenset[str]
    names: str


class EffortModel(Struct, frozen=True, forbid_unknown_fields=True):
    redesign: Weight
    ptx: Weight
    backend: dict[Renaming, Weight]
    header: Weight
    unseen: dict[Literal["first_port", "with_amd_build"], Weight]
    guard: Weight
    guarded: dict[Category, tuple[Work, ...]]
    build_system: tuple[BuildSystem, ...]
    bindings: Bindings
    extras: str
    amd_words: str
    enabling_lines: float
    guard_rules: tuple[str, ...]
    statement: dict[Work, float]
    port_range: tuple[float, float]
    kernel_range: tuple[float, float]
    width: Width
    weight: tuple[Weight, ...]

    def is_extra(self, path: str) -> bool:
        return re.search(self.extras, path) is not None

    def weight_of(self, finding: Finding, work: Work) -> Weight:
        named = (weight for weight in self.weight if weight.prices(finding, work))
        return next(named, None) or Weight(lines=self.statement[work])


@cache
def effort_model() -> EffortModel:
    return load_toml("effort.toml", EffortModel)
