"""What was not checked."""

from typing import Literal

from msgspec import Struct

GapKind = Literal[
    "unreached",  # a lane-dependent site that no run got to
    "undecided",  # the result depends on the wave size, and the tree does not show whether it should
    "unknown-call",  # device code that is in neither the tree nor a known library
    "missing-header",
    "syntax",
    "budget",
    "failure",  # of a worker
]


class Gap(Struct, kw_only=True, frozen=True, order=True):
    """Something that could hide a fault from a kernel."""

    kind: GapKind
    path: str
    line: int
    reason: str
