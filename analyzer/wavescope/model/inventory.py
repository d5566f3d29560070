"""What the tree uses, whether or not it is a problem."""

from typing import Literal

from msgspec import Struct

from wavescope.model.occurrence import Occurrence

ApiVerdict = Literal["renamed", "differs", "absent", "unknown"]
PtxClass = Literal["portable", "builtin", "redesign", "unknown"]


class ApiGap(Struct, kw_only=True):
    symbol: str
    verdict: ApiVerdict
    uses: int
    note: str = ""


class LibraryUse(Struct, kw_only=True):
    id: str
    name: str
    replacement: str
    note: str = ""  # what the move involves
    uses: int
    mapped_uses: int  # those that a rename ports
    guarded_uses: int = 0  # of `uses`, those that no AMD build sees
    gaps: list[ApiGap] = []
    kernels: list[str] = []
    occurrences: list[Occurrence] = []  # of `uses`


class PtxReplacement(Struct, kw_only=True):
    kind: PtxClass
    replacement: str


class PtxUse(Struct, kw_only=True):
    family: str
    title: str
    statements: int
    guarded_statements: int = 0  # of `statements`, those that no AMD build sees
    instructions: list[str] = []
    targets: dict[str, PtxReplacement] = {}
    kernels: list[str] = []
    occurrences: list[Occurrence] = []  # of `statements`
