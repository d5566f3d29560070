"""What an emulated rule is given, and its verdict in a form that can leave a worker and be cached."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from wavescope.knowledge.targets import Target
from wavescope.lanes.driver import Evidence
from wavescope.lanes.machine import Machine
from wavescope.lanes.marks import NVIDIA_WIDTH, Kind, Mark
from wavescope.lanes.records import BlindSpot, Event, EventKind, Launch, Run
from wavescope.model import Confidence, Impact, Role, Witness
from wavescope.program import Node, Program, Site, SourceFile
from wavescope.syntax.ir import Syntax
from wavescope.syntax.text import Span

_LONGEST_QUOTE = 40


class Observation(Struct, array_like=True):
    """Observations of one rule with the same `cause` become one finding."""

    rule: str
    cause: str
    message: str
    spans: list[Span]
    kernel: str | None  # id; None leaves it to the call graph
    confidence: Confidence = "high"
    impact: Impact | None = None
    fix: str = ""
    witness: Witness | None = None


class Case(Struct):
    """The runs of one file, to be judged for one target."""

    file: SourceFile
    target: Target
    evidence: Evidence
    machine: Machine

    @property
    def program(self) -> Program:
        return self.machine.analysis.program

    @property
    def is_wave64(self) -> bool:
        return self.target.wave_size > NVIDIA_WIDTH

    def marks(self, tags: int, *kinds: Kind) -> list[Mark]:
        return self.machine.analysis.marks.of(tags, *kinds)

    def events(self, kind: EventKind) -> Iterator[tuple[Run, Event]]:
        return ((run, event) for run in self.evidence.runs() for event in run.happened(kind))

    def undecided(self, kernel: Node, at: Syntax, reason: str) -> None:
        if kernel.kind == "kernel":
            self.evidence.gaps.append((kernel, BlindSpot("undecided", at, reason)))

    def sites(self, syntax: Syntax) -> list[Site]:
        return self.machine.analysis.bodies.sites(syntax)

    def at(self, syntax: Syntax | None, role: Role, label: str = "") -> list[Site]:
        """A place, and the macro uses that lead to it."""
        sites = self.sites(syntax) if syntax else []
        outer: Role = "evidence" if role == "evidence" else "use"
        return [site.as_role(role, label) for site in sites[:1]] + [site.as_role(outer) for site in sites[1:]]

    def uses(self, places: Iterable[Syntax], role: Role = "use") -> list[Site]:
        return [site for place in places for site in self.at(place, role)]

    def source(self, trail: Sequence[Syntax], label: str, role: Role = "edit") -> list[Site]:
        """Where a constant is written, and the places that hand it on."""
        return (
            [*self.at(trail[0], role, label), *self.uses(trail[1:], "evidence" if role == "evidence" else "use")]
            if trail
            else []
        )

    def is_chosen_for_amd(self, places: Iterable[Syntax]) -> bool:
        """Whether one of the places is written where NVIDIA's build does not see it."""
        sites = (site for place in places for site in self.sites(place)[:1])
        return any(self.program.preprocessor.is_hidden_from_nvidia(site.file, site.start) for site in sites)

    def quote(self, syntax: Syntax) -> str:
        """The code at a place as its author wrote it, in backticks."""
        written = next((site.file.text(site.start, site.end) for site in self.sites(syntax)), "")
        text = " ".join(written.replace("\\\n", "").split())
        return f"`{text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + '...'}`"

    def cause(self, *places: Syntax) -> str:
        """Identifies the first of the places that is written in the tree."""
        site = next((site for place in places for site in self.sites(place)), None)
        return f"{site.file.path}:{site.line}" if site else ""

    def owner(self, *places: Syntax) -> str:
        """Like `cause`, but one for a whole function or macro."""
        site = next((site for place in places for site in self.sites(place)), None)
        return site.owner.id if site and site.owner else self.cause(*places)


def observe(
    rule: str,
    cause: str,
    message: str,
    sites: Iterable[Site],
    root: Node | None = None,
    *,
    confidence: Confidence = "high",
    impact: Impact | None = None,
    fix: str = "",
    witness: Witness | None = None,
) -> Observation:
    """If `root` is a kernel, the fault is that kernel's; otherwise it is that of all that reach the sites."""
    spans = dict.fromkeys(Span(site.file.path, site.start, site.end, site.role, site.label) for site in sites)
    kernel = root.id if root and root.kind == "kernel" else None
    return Observation(
        rule, cause, message[:1].upper() + message[1:], [*spans], kernel, confidence, impact, fix, witness
    )


def witness(
    launch: Launch | None, thread: int | None, what: str, on_nvidia: str = "", on_target: str = ""
) -> Witness | None:
    """`what` goes on from "thread 32", or from the launch if there is no thread."""
    if launch is None or launch.kernel.kind != "kernel":
        return None
    block = " x ".join(
        str(size) for size in launch.block[: 3 if launch.block[2] > 1 else 2 if launch.block[1] > 1 else 1]
    )
    text = f"with a block of {block}, {what if thread is None else f'thread {thread} {what}'}"
    return Witness(
        text=text, grid=launch.grid, block=launch.block, thread=thread, on_nvidia=on_nvidia, on_target=on_target
    )


def with_lanes(seen: Witness, first: int, last: int) -> Witness:
    """Adds the lanes that the thread reads: of its group on NVIDIA, and of its 64-lane wave on the target."""
    thread = seen.thread or 0
    narrow, wide = (
        (thread // width * width + first % width, thread // width * width + last % width)
        for width in (NVIDIA_WIDTH, 2 * NVIDIA_WIDTH)
    )
    return replace(seen, reads_on_nvidia=narrow, reads_on_target=wide)


Check = Callable[[Case], Iterable[Observation]]
CHECKS: dict[str, Check] = {}
