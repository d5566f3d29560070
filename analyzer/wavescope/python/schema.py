"""What the Python front end hands on. It is serializable and cached; no syntax tree leaves the worker."""

from typing import Literal

from msgspec import Struct

from wavescope.discover.embedded import Embedded
from wavescope.facts.schema import Comment
from wavescope.model import FileNote, FunctionKind, GapKind
from wavescope.syntax.text import Span

UseKind = Literal[
    "name",  # of a library's function or type, in device code
    "libdevice",  # a function that AMD's lacks
    "assembly",
    "mlir-assembly",  # of CuTe DSL, which goes with its function
    "precision",
    "layout",
    "language",
    "warps",
    "tuned-warps",  # the fewest of any configuration
    "derived-warps",
    "clusters",
    "option",
    "package",
    "requirement",
    "capability",
    "scaled-mm",
    "fp8-limit",
    "fp8-bits",
]


class Definition(Struct, kw_only=True):
    """A kernel, a helper, or a host function that launches a kernel or holds a use. Its name's place is its key."""

    name: Span
    scope: str
    kind: FunctionKind
    language: str = ""
    start: int
    body_start: int
    end: int
    calls: list[Span] = []
    left_out: dict[str, str] = {}  # by target, the guard that keeps this kernel and its faults from it


class Launch(Struct, array_like=True):
    place: Span
    kernels: list[Span]


class Use(Struct, kw_only=True):
    """Something that may not work on AMD GPUs, and the targets that come to it."""

    kind: UseKind
    name: str
    detail: str = ""
    number: int = 0
    places: list[Span]
    sure: list[str] = []
    doubtful: list[str] = []  # behind a condition that reads like a guard, but could not be followed
    guard: str = ""  # that condition, or what keeps the other targets away
    is_likely: bool = True  # as opposed to merely possible
    kernels: list[tuple[Span, list[str]]] = []  # each with the targets on which it comes to this

    def is_open_on(self, target: str) -> bool:
        return target in self.sure or target in self.doubtful


class Doubt(Struct, array_like=True):
    """What was not checked."""

    kind: GapKind
    place: Span
    reason: str


class File(Struct, kw_only=True):
    code: str  # with comments and the insides of strings blanked
    line_starts: list[int]
    definitions: list[Definition] = []
    comments: list[Comment] = []
    is_optional: bool = False  # it needs a package that the project lists only as an extra


class Entry(Struct, kw_only=True):
    """What a Python function or class that `--entry` names leads to."""

    functions: list[Span] = []
    modules: list[str] = []
    ops: list[str] = []  # of C++, as `namespace::name` or bare
    sources: list[str] = []  # the paths of `Embedded`s


class PythonFacts(Struct, kw_only=True):
    read: int = 0  # files
    lines: int = 0
    files: dict[str, File] = {}  # those with anything to show
    launches: list[Launch] = []
    uses: list[Use] = []
    doubts: list[Doubt] = []
    embedded: list[Embedded] = []
    entries: dict[str, Entry] = {}
    partial: list[FileNote] = []
    skipped: list[FileNote] = []  # that do not parse at all
    failed: list[FileNote] = []  # that could not be read, or whose worker was lost
