"""What the readers of all build languages share: following a script without running it.

A condition is true, false or unknown. An unknown one takes both ways and merges the variables after it.
Words count only once they reach something that builds with them, and are then recorded in the `Trace`.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Literal

from wavescope import limits
from wavescope.discover.build.macros import Macros, macros_of
from wavescope.discover.build.script_tree import Files, Unreadable, absolute, locate, may_be_compiled, stem_of
from wavescope.discover.build.word_lists import (
    ANY,
    UNKNOWN,
    Truth,
    Value,
    Word,
    either,
    is_exact,
    scalar,
)
from wavescope.discover.build.world import Vendor, World, named_vendor, same_text, switch_vendor
from wavescope.knowledge.build import build_vocabulary

Role = Literal["flag", "define", "library", "architecture", "toolchain", "standard"]
Jump = Literal["return", "break", "continue"]
Action = Callable[[], object]
Guards = frozenset[int]  # the unknown conditions that a way through a script has passed

_DEEPEST_CALL = 24
_TELLING = re.compile(r"^-|/|\.[a-z]|::|cu|hip|rocm", re.IGNORECASE)  # may be a flag, a file, a library or a vendor


@dataclass
class Trace:
    scripts: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # located words, which may name sources
    targets: set[str] = field(default_factory=set)
    include_dirs: dict[str, None] = field(default_factory=dict)
    uses: dict[tuple[Role, Word], None] = field(default_factory=dict)  # in order
    compilations: list[tuple[list[str], Macros]] = field(default_factory=list)  # no units: some that we cannot name
    defines_unknown: bool = False  # it defines macros whose names we cannot tell
    knows_amd: bool = False  # it asked whether the build is for AMD, or used AMD's tools
    complete: bool = True


class _Jumped(Exception):
    """This way through the script has left the block."""


class Machine:
    cuda_names_any_gpu = False  # whether a backend called "cuda" may be AMD's

    def __init__(self, files: Files, world: World, entry: str) -> None:
        self.files = files
        self.world = world
        self.trace = Trace()
        host = build_vocabulary().linux if world.defaults else {}
        self.variables: dict[str, Value] = {name: (Word(text),) if text else () for name, text in host.items()}
        self.path = entry  # of the script being read
        self.folder = posixpath.dirname(entry)  # that relative names start from
        self.guards: Guards = frozenset()
        self._conditions = count()
        self._steps = 0
        self._depth = 0
        self._landings: dict[Jump, list[dict[str, Value]]] = {}

    @property
    def sure(self) -> bool:
        """Whether every way through the script comes here."""
        return not self.guards

    def under_new_condition(self, guards: Guards) -> Guards:
        return guards | {next(self._conditions)}

    def read_entry(self) -> None:
        raise NotImplementedError

    def run(self) -> Trace:
        entry = self.path
        try:
            self.block("return", self.read_entry)
        except (Unreadable, RecursionError) as error:
            self.files.problems.setdefault(entry, str(error) if isinstance(error, Unreadable) else "nested too deeply")
        self.trace.scripts.add(entry)
        self.trace.complete &= self.trace.scripts.isdisjoint(self.files.problems)
        return self.trace

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > limits.MAX_BUILD_STEPS:
            raise Unreadable(f"takes more than the limit of {limits.MAX_BUILD_STEPS:,} steps to follow")

    @contextmanager
    def reading(self, path: str) -> Iterator[None]:
        self.trace.scripts.add(path)
        outer, self.path = self.path, path
        self._depth += 1
        try:
            yield
        finally:
            self.path = outer
            self._depth -= 1

    def too_deep(self) -> bool:
        """Whether to pass over a call or an include. What the script leaves out is then not known."""
        self.trace.complete &= self._depth < _DEEPEST_CALL
        return self._depth >= _DEEPEST_CALL

    def branch(self, truth: Truth, then: Action, otherwise: Action = tuple) -> None:
        if truth is not None:
            (then if truth else otherwise)()
            return
        self.spend(len(self.variables) // 64)
        before, outer, ends = self.variables, self.guards, []
        after = outer
        for arm in (then, otherwise):
            self.variables, self.guards = dict(before), self.under_new_condition(outer)
            entered = self.guards
            try:
                arm()
            except _Jumped:
                after = self.under_new_condition(outer)
            else:
                ends.append(self.variables)
                after = after if self.guards == entered else self.under_new_condition(outer)
        self._merge(ends, after)

    def block(self, kind: Jump, body: Action) -> None:
        """Read `body`, at whose end jumps of this kind land."""
        outer, guards = self._landings, self.guards
        ends: list[dict[str, Value]] = []
        self._landings = {kind: ends} if kind == "return" else {**outer, kind: ends}
        try:
            body()
            ends.append(self.variables)
        except _Jumped:
            pass
        self._landings = outer
        self._merge(ends, guards)

    def jump(self, kind: Jump) -> None:
        if kind in self._landings:
            self._landings[kind].append(dict(self.variables))
            raise _Jumped

    def for_each(self, value: Value, body: Callable[[Value], object]) -> None:
        if not is_exact(value):
            # One round stands for all the plain words of an uncertain list, or nested loops would multiply them.
            value = tuple(word for word in value if _TELLING.search(word.text)) + UNKNOWN

        def rounds() -> None:
            for word in value:
                one_round = partial(self.block, "continue", partial(body, (word._replace(sure=True),)))
                self.branch(word.sure or None, one_round)

        self.block("break", rounds)

    def _merge(self, ends: list[dict[str, Value]], guards: Guards) -> None:
        if not ends:
            raise _Jumped
        self.variables, self.guards = ends[0], guards
        for other in ends[1:]:
            differing = [name for name, value in other.items() if self.variables.get(name) is not value]
            for name in (*differing, *(self.variables.keys() - other.keys())):
                merged = either([self.variables.get(name, UNKNOWN), other.get(name, UNKNOWN)])
                self.spend(len(merged) // 4)
                self.variables[name] = merged

    def lookup(self, name: str) -> Value:
        """A variable. One that the script leaves open is unknown, unless its name makes it a vendor's switch."""
        value = self.variables.get(name)
        return self.switch(name) if value is None else value

    def tested(self, name: str, value: Value) -> Value:
        """A value that a condition reads. However `IS_ROCM` was worked out, its name says what it is."""
        return self.switch(name) if not is_exact(value) and switch_vendor(name) == "amd" else value

    def switch(self, name: str) -> Value:
        vendor = switch_vendor(name)
        self._asked_for(vendor)
        return self.world.switch(vendor) if vendor else UNKNOWN

    def option(self, name: str, default: Value) -> Value:
        """A setting that whoever builds may change."""
        if switch_vendor(name) and "/" not in (scalar(default) or ""):
            return self.switch(name)
        if named_vendor(default):
            return UNKNOWN
        return default if self.world.defaults else either([default, UNKNOWN])

    def equal(self, left: Value, right: Value) -> Truth:
        first, second = scalar(left), scalar(right)
        vendor = named_vendor(left) or named_vendor(right)
        self._asked_for(vendor)
        if first is not None and second is not None:
            return same_text(first, second)
        if vendor == "nvidia" and self.cuda_names_any_gpu:
            return None
        return self.world.is_for(vendor) if vendor else None

    def _asked_for(self, vendor: Vendor | None) -> None:
        self.trace.knows_amd |= vendor == "amd"

    def glob(self, patterns: Value, *, recursive: bool = False) -> Value:
        found: list[Word] = []
        for word in patterns:
            pattern = locate(self.folder, word.text)
            paths = self.files.glob(pattern, recursive=recursive)
            self.spend(len(paths) + 20)
            found += (word._replace(text=absolute(path), sure=word.sure and ANY not in pattern) for path in paths)
            if not paths:
                # HIPIFY may yet write these files, from any source.
                found.append(word._replace(sure=False) if "hip" in pattern.lower() else UNKNOWN[0])
        return tuple(found)

    def mention(self, value: Value) -> None:
        """These words go somewhere that may compile the files they name."""
        self.trace.names.update(locate(self.folder, word.text) for word in value if may_be_compiled(word.text))

    def compile(self, names: Iterable[str], arguments: Value) -> None:
        """These located names are compiled with these arguments."""
        self.spend(len(arguments) // 4)
        macros, names = macros_of(arguments), list(names)
        known = (name for name in names if ANY not in stem_of(name) and may_be_compiled(name))
        if units := [unit for name in known for unit in self.files.units_meant_by(name)]:
            self.trace.compilations.append((units, macros))
        if any(ANY in stem_of(name) and (name.endswith(ANY) or may_be_compiled(name)) for name in names):
            self.trace.compilations.append(([], macros))

    def use(self, role: Role, value: Value) -> None:
        for word in value:
            self.trace.defines_unknown |= role == "define" and word.text == ANY
            if word.path:
                self.trace.uses[role, word._replace(sure=word.sure and self.sure)] = None

    def use_toolchain(self, vendor: Vendor | None, word: Word) -> None:
        self._asked_for(vendor)
        if vendor == "nvidia":
            self.use("toolchain", (word,))

    def use_standard(self, setting: str, value: Value) -> None:
        """`setting` is CMake's variable or property for the C++ standard of a language."""
        if switch_vendor(setting.removesuffix("_STANDARD")) in (None, self.world.vendor):
            self.use("standard", tuple(word._replace(text=f"{setting}={word.text}") for word in value))

    def use_include_dirs(self, value: Value) -> None:
        self.trace.include_dirs.update(dict.fromkeys(locate(self.folder, word.text) for word in value))

    def use_arguments(self, value: Value, *, gpu_compiler: bool = True) -> None:
        """These words are on a compiler's or a linker's command line."""
        self.mention(value)
        pending = ""
        for word in value:
            text, pending = pending + word.text, ""
            if text in ("-D", "-I", "-l"):
                pending = text
            elif text in ("-std", "--std"):
                pending = f"{text}="
            elif text.startswith("-I"):
                self.use_include_dirs((word._replace(text=text[2:]),))
            elif text.startswith("-D"):
                self.use("define", (word._replace(text=text[2:]),))
            elif text.startswith("-l") and text != "-lineinfo":
                self.use("library", (word._replace(text=text[2:]),))
            elif gpu_compiler:
                self.trace.knows_amd |= text.startswith("--offload-arch=gfx")
                self.use("flag", (word._replace(text=text),))
