"""The facts of one file. Offsets count characters of its decoded text."""

from typing import Literal

from msgspec import Struct

from wavescope.facts.literals import Literals
from wavescope.model import FunctionKind
from wavescope.syntax.directives import Branch, Include, Macro, Undefine
from wavescope.syntax.outline import Declaration

CallStyle = Literal["free", "member"]


class Call(Struct, array_like=True, frozen=True, gc=False):
    name: str
    qualifier: str  # `a::b` of `a::b::name(...)`, without template arguments
    style: CallStyle
    arity: int


class References(Struct, array_like=True):
    """What the part of a function that lies in one `#if` branch refers to."""

    branch: int
    names: list[str]
    calls: list[Call]


class Function(Struct, array_like=True):
    """A function definition or a macro. Lambdas belong to the function that holds them."""

    name: str
    scope: str  # namespaces and classes
    kind: FunctionKind  # `device` includes `__host__ __device__`
    start: int
    name_start: int
    body_start: int
    end: int
    references: list[References]
    fewest_arguments: int = 0
    most_arguments: int = 255
    is_host_too: bool = False
    is_method: bool = False
    is_template: bool = False
    is_static: bool = False  # not visible to other translation units


class Launch(Struct, array_like=True):
    """A `<<<>>>`, or a call to a launch function of the runtime."""

    kernel: str  # as written, without template arguments: it may be a variable or a macro parameter
    start: int
    end: int


class Comment(Struct, array_like=True):
    """A comment that holds `wavescope:`."""

    line: int
    end_line: int
    text: str
    trailing: bool  # code precedes it on its line


class Problem(Struct, array_like=True, frozen=True):
    """Why a file was not understood whole. Any of its code may have been misread."""

    reason: str
    line: int = 1


class FileFacts(Struct, array_like=True):
    code: str  # the text with comments and the insides of literals blanked; directives are kept
    packed_code: bytes = b""  # in place of `code` for a large file; see `packing`
    literals: Literals = Literals()  # strings
    characters: Literals = Literals()
    names: list[str] = []  # every identifier in `code`
    branches: list[Branch] = []
    macros: list[Macro] = []
    undefines: list[Undefine] = []
    includes: list[Include] = []
    directive_spans: list[tuple[int, int]] = []
    functions: list[Function] = []  # in file order; macros too
    declarations: list[Declaration] = []
    launches: list[Launch] = []
    suppressions: list[Comment] = []
    problems: list[Problem] = []
