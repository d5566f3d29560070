"""How much of the tree was understood."""

from msgspec import Struct

from wavescope.model.occurrence import Occurrence


class FileNote(Struct, kw_only=True, frozen=True):
    path: str
    reason: str


class VendoredLibrary(Struct, kw_only=True, frozen=True):
    """A copy of a known library inside the tree: counted as that library, not as the user's code."""

    path: str
    library: str
    files: int


class GuardedOut(Struct, kw_only=True):
    """Lines that the build for some targets leaves out, with nothing that works in their place."""

    path: str
    line: int
    end_line: int
    targets: list[str]


class Coverage(Struct, kw_only=True):
    files: int = 0
    skipped: list[FileNote] = []  # not audited at all
    partial: list[FileNote] = []  # audited, but not understood whole
    failed: list[FileNote] = []  # of those two, where a worker was lost or a source could not be read: no gate passes
    vendored: list[VendoredLibrary] = []
    not_built: list[FileNote] = []  # left out of the AMD build by the project's build files
    guarded_out: list[GuardedOut] = []
    lines: int = 0
    host_only_files: int = 0  # of `files`, those with nothing for the GPU in them
    functions: int = 0
    functions_parsed: int = 0  # those with values to follow; the rest need no syntax tree
    functions_parsed_cleanly: int = 0  # of those
    launches: int = 0
    launches_resolved: int = 0
    unresolved_calls: dict[str, int] = {}  # what device code calls that is in neither the tree nor a known library
    unresolved_call_sites: list[Occurrence] = []  # of those, one for each calling function
    unresolved_launches: list[Occurrence] = []
