"""Shared memory that is read before anything can have written it."""

import re
from collections.abc import Iterator

from wavescope.detectors.detection import Detection
from wavescope.detectors.reading import Build, for_each_build
from wavescope.knowledge.toolkit import is_among
from wavescope.program import Node, Site
from wavescope.program.control import conditions, loops_around
from wavescope.program.flow import Expression, is_overwritten
from wavescope.program.scopes import Declaration
from wavescope.syntax import ir

RULE = "arch/shared-memory-unwritten"

_DECLARED = re.compile(r"__shared__(?:\([^()]*\)|[^;=(){}])*?(\w+)\s*(\[[^;]*)?;")
_ACCESS = re.compile(r"\s*(\[[^;=]*\])?(?:\s*(?:\[[^;=]*\]|\.\w+))*+\s*(=(?!=)|[,)(]|)")
_ATOMIC_ON = re.compile(r"atomic\w+\s*\([^;,]*\Z")


@for_each_build(RULE)
def shared_memory_unwritten(build: Build) -> Iterator[Detection]:
    for scope in filter(None, map(build.function, _candidates(build))):
        variables = [each for each in scope.all(ir.Variable) if "__shared__" in each.specifiers]
        for variable in variables if scope.is_whole else ():
            if "extern" in variable.specifiers and not _is_only_view(scope.node, build):
                continue
            if read := _unwritten_read(Declaration(variable, scope), build):
                yield Detection(
                    rule=RULE,
                    message=f"`{variable.name}` is read before it is written; on AMD it often holds another "
                    "kernel's data, or NaN",
                    sites=[*build.sites(read), *build.evidence(read.beside(variable), "declared here")],
                    confidence="medium" if any(conditions(read)) else "high",
                    subject="shared memory",
                )


def _candidates(build: Build) -> Iterator[Node]:
    """Most shared variables are next named in a store, or hand out their address. Their functions need no parse."""
    for node in dict.fromkeys(site.owner for site in build.program.occurrences(["__shared__"])):
        if node and node.runs_on_device:
            declarations = _DECLARED.finditer(node.file.code, node.start, node.end)
            uses = ((each, node.file.find(each[1], each.end(), node.end)) for each in declarations)
            if any(_may_read(sites[0], is_array=bool(each[2])) for each, sites in uses if sites):
                yield node


def _may_read(use: Site, is_array: bool) -> bool:
    code, access = use.file.code, _ACCESS.match(use.file.code, use.end)
    assert access
    before = code[use.file.statement_start(use.start) : use.start]
    if _ATOMIC_ON.search(before):
        return True
    is_address = before.rstrip(" (").endswith("&") or (is_array and not access[1])
    return not is_address and not access[2]


def _is_only_view(kernel: Node | None, build: Build) -> bool:
    """All `extern __shared__` arrays of a kernel and its helpers are the same memory."""
    if kernel is None or kernel.kind != "kernel" or len(kernel.find("extern")) > 1:
        return False
    return not any("extern" in each.names for each in build.program.graph.reached_by(kernel) if each is not kernel)


def _unwritten_read(variable: Declaration, build: Build) -> Expression | None:
    uses = sorted(build.flow.references(variable), key=lambda each: each.syntax.start)
    uses = [each for each in uses if not isinstance(each.parent, ir.SizeOf | ir.TypeOf)]
    elements = [(_element(each), each) for each in uses]
    writes = [use for element, use in elements if not _is_read(element, build)]
    for element, use in elements[:1]:
        # A write further down comes first if a loop or another call leads back here, unless the read is certain.
        around = [*loops_around(use), *([use.scope.root] if use.scope.node and use.scope.node.kind != "kernel" else [])]
        may_follow = any(conditions(use)) and any(write.is_within(each) for write in writes for each in around)
        is_in_lambda = sum(type(each) is ir.Function for each in use.scope.ancestors(use.syntax)) > 1
        if use not in writes and not may_follow and not is_in_lambda and not use.scope.all(ir.Label):
            return element
    return None


def _element(use: Expression) -> Expression:
    """The `a[i].b` around `a`."""
    while getattr(parent := use.parent, "base", getattr(use.parent, "object", None)) is use.syntax and parent:
        use = use.beside(parent)
    return use


def _is_read(element: Expression, build: Build) -> bool:
    """False for whatever may write it, or hand out its address."""
    of = build.flow.typing.type_of(*element)
    if of is None or of.levels or is_overwritten(element):
        return False
    match parent := element.parent:
        case ir.Unary(operator="&"):
            user = element.beside(parent).with_casts()
            name = build.flow.library_name(user.beside(user.parent)) if type(user.parent) is ir.Call else ""
            return is_among(name, "updates")
        case ir.Variable():
            return not parent.is_reference and bool(build.flow.receivers(element))
        case ir.Binary(operator="<<" | ">>") if of.declared:
            return False
    return isinstance(parent, ir.Binary | ir.Unary | ir.Index | ir.If)
