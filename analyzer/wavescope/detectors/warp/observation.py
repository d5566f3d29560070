"""A judge's verdict in a form that can leave a worker and be cached, and the help that judges get in writing one."""

from collections.abc import Iterable

from msgspec import Struct

from wavescope.knowledge.targets import Target
from wavescope.model import Confidence, Impact, Role
from wavescope.program import Program, Site
from wavescope.values.code import CodeStore
from wavescope.values.places import Place
from wavescope.values.trace import Guards, Trace
from wavescope.values.value import NVIDIA_WIDTH, Mark, Trail

_LONGEST_QUOTE = 40


class Spot(Struct, array_like=True, frozen=True):
    path: str
    start: int
    end: int
    role: Role
    label: str


class Observation(Struct, array_like=True):
    """Observations of one rule with the same `cause` become one finding."""

    rule: str
    cause: str
    message: str
    spots: list[Spot]
    kernel: str | None  # id; None leaves it to the call graph
    confidence: Confidence = "high"
    impact: Impact | None = None
    fix: str = ""


class Case(Struct):
    """One trace, to be judged for one target."""

    trace: Trace
    target: Target
    store: CodeStore

    @property
    def program(self) -> Program:
        return self.store.program

    @property
    def is_wave64(self) -> bool:
        return self.target.wave_size > NVIDIA_WIDTH

    def has_one_group(self, guards: Guards = ()) -> bool:
        """Whether only the first 32 lanes of a wave can be running."""
        threads = self.trace.launch.threads if self.trace.launch else None
        is_small = threads is not None and threads <= NVIDIA_WIDTH
        return is_small or any(mark.kind == "first" and not mark.hardware for mark in guards)

    def at(self, place: Place, role: Role, label: str = "") -> list[Site]:
        """A place, and the macro uses that lead to it."""
        sites = self.store.sites(place)
        outer: Role = "evidence" if role == "evidence" else "use"
        return [site.as_role(role, label) for site in sites[:1]] + [site.as_role(outer) for site in sites[1:]]

    def source(self, trail: Trail, label: str, role: Role = "edit") -> list[Site]:
        """Where a constant is written, and the places that hand it on."""
        handed = [site for place in trail[1:] for site in self.at(place, "evidence" if role == "evidence" else "use")]
        return [*self.at(trail[0], role, label), *handed] if trail else []

    def fixed_end(self, mark: Mark, label: str) -> list[Site]:
        calls = [site for call in mark.calls for site in self.at(call, "use")]
        return [*self.at(mark.at, "edit", label), *self.source(mark.trail, "the fixed width comes from here"), *calls]

    def hardware_end(self, mark: Mark, label: str) -> list[Site]:
        origin = self.at(mark.trail[0], "evidence", "the hardware's width")[:1] if mark.trail else []
        return [*self.at(mark.at, "evidence", label), *origin]

    def quote(self, place: Place) -> str:
        """The code at a place as its author wrote it, in backticks."""
        written = next((site.file.text(site.start, site.end) for site in self.store.sites(place)), "")
        text = " ".join(written.replace("\\\n", "").split())
        return f"`{text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + '...'}`"

    def cause(self, *places: Place) -> str:
        """Identifies the first of the places that is written in the tree."""
        site = next((site for place in places for site in self.store.sites(place)), None)
        return f"{site.file.path}:{site.line}" if site else ""

    def owner(self, *places: Place) -> str:
        """Like `cause`, but one for a whole function or macro."""
        site = next((site for place in places for site in self.store.sites(place)), None)
        return site.owner.id if site and site.owner else self.cause(*places)

    def observe(
        self,
        rule: str,
        cause: str,
        message: str,
        sites: Iterable[Site],
        *,
        confidence: Confidence = "high",
        impact: Impact | None = None,
        fix: str = "",
        in_any_caller: bool = False,
    ) -> Observation:
        root = self.trace.root
        kernel = root.id if root and root.kind == "kernel" and not in_any_caller else None
        return Observation(rule, cause, message, spots_of(sites), kernel, confidence, impact, fix)


def spots_of(sites: Iterable[Site]) -> list[Spot]:
    return list(dict.fromkeys(Spot(site.file.path, site.start, site.end, site.role, site.label) for site in sites))
