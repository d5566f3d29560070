"""What a detector is given and what it yields."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from msgspec import Struct

from wavescope.discover import BuildKnowledge, Tree
from wavescope.knowledge.targets import Target, Version
from wavescope.model import Confidence, GapKind, Impact, Witness, Work
from wavescope.program import Node, Program, Site
from wavescope.runtime.cache import Cache
from wavescope.settings import Settings

T = TypeVar("T")


class Unchecked(Struct, frozen=True):
    """Something that could hide a fault. It becomes a gap of each kernel behind it.

    Without `kernels`, those are the ones that reach the site in a target's build, or that the function at the site
    launches. A site outside any function stands for its whole file.
    """

    kind: GapKind
    site: Site
    reason: str
    kernels: Sequence[Node] | None = None
    targets: Sequence[Target] | None = None  # None: all that are audited


class Partial(Struct, frozen=True):
    """A file that could not be judged whole."""

    path: str
    reason: str


class Unread(Struct, frozen=True):
    """A file that could not be read at all, so that no gate passes."""

    path: str
    reason: str


class Parsed(Struct):
    error_lines: dict[str, int]  # by function id: the line of its first syntax error, or 0


class Context(Struct):
    program: Program
    tree: Tree
    build: BuildKnowledge
    settings: Settings
    cache: Cache
    jobs: int
    progress: Callable[[int, int], None]
    in_scope: Callable[[Site], bool]  # whether the entries reach a place
    _shared: dict[Callable[..., Any], Any] = {}

    @property
    def targets(self) -> tuple[Target, ...]:
        return self.settings.targets

    @property
    def rocm(self) -> Version:
        return self.settings.rocm

    def shared(self, analysis: Callable[["Context"], T]) -> T:
        """The result of an analysis that several detectors need, computed once."""
        if analysis not in self._shared:
            self._shared[analysis] = analysis(self)
        result: T = self._shared[analysis]
        return result


class Detection(Struct, kw_only=True):
    """One root cause, in any `#if` branch.

    For each target that the rule holds for, the sites that its build sees become an open finding and the others a
    guarded one. Kernels, call path, lines and excerpts follow from the sites. Unset fields come from the rule.
    """

    rule: str
    message: str
    sites: Sequence[Site]  # the primary one first
    fix: str = ""
    impact: Impact | None = None
    confidence: Confidence = "high"
    targets: Sequence[Target] | None = None  # None: all that are audited
    subject: str = ""
    work: Work | dict[str, Work] | None = None  # or by target id
    target_fixes: dict[str, str] = {}
    kernels: Sequence[Node] | None = None  # where the call graph cannot tell
    guarded_by: str = ""  # a reason makes the whole finding guarded
    witness: Witness | None = None


Detector = Callable[[Context], Iterable[Detection | Unchecked | Partial | Unread | Parsed]]

DETECTORS: dict[Detector, tuple[str, ...]] = {}


def detector(*rules: str) -> Callable[[Detector], Detector]:
    """Register a function, in any module under `detectors/`, as the one that reports these rules."""

    def register(function: Detector) -> Detector:
        DETECTORS[function] = rules
        return function

    return register
