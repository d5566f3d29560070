"""A header of the project that cannot be found is a gap on the kernels that use what nothing else defines."""

import re
from collections.abc import Iterator
from functools import cache

from wavescope.detectors.detection import Context, Unchecked, detector
from wavescope.detectors.unread.unknown_calls import sharing_locals, unknown_calls
from wavescope.knowledge.headers import is_foreign_header
from wavescope.program import Node, Program, Site, State
from wavescope.program.fragments import is_pasted
from wavescope.program.views import macro_role
from wavescope.syntax.directives import Include
from wavescope.syntax.words import identifiers

_CONSTANT = re.compile(r"(?!__)[A-Z][A-Z0-9_]{2,}|k[A-Z]\w+")
_ENDS_IN_TYPE = re.compile(r"(?:\b(?!return|else|case|do)\w+|[\w>]>)\s+\Z")
_LIBRARY_CONSTANT = re.compile(
    r"(?:CUDA?(?:RT)?|CU[A-Z]*|HIP|NV[A-Z]*|NCCL|C10|AT|TORCH|FLT|DBL|U?(?:INT|LONG|LLONG)\d*|SIZE|CHAR|M|HUGE)_\w+"
    r"|NULL|NAN|INFINITY|NDEBUG"
)


@detector()
def missing_headers(context: Context) -> Iterator[Unchecked]:
    program = context.program
    folders = {folder for path in context.tree.sources for folder in path.split("/")[:-1]}
    called = {call.site.owner: call.name for call in context.shared(unknown_calls)}
    unknown_in = cache(lambda node: called.get(node) or _unknown_constant(node, program))
    for file in program.files:
        for include, found in zip(file.facts.includes, file.included, strict=True):
            if found or not _is_the_projects(include, folders) or include.header in program.excluded_headers:
                continue
            if f"/{file.path}".endswith(f"/{include.header}"):
                continue
            site = Site(file, include.start, include.end)
            targets = [target for target in context.targets if program.state(site, target) >= State.LIKELY]
            if site.owner:
                yield Unchecked("missing-header", site, f"`{include.header}` is not found", targets=targets)
                continue
            by_name: dict[str, list[Node]] = {}
            for kernel in program.kernels if targets else ():
                if name := next(filter(None, map(unknown_in, _users(kernel, site, program))), None):
                    by_name.setdefault(name, []).append(kernel)
            for name, kernels in by_name.items():
                reason = f"`{include.header}` is not found, and may be what defines `{name}`"
                yield Unchecked("missing-header", site, reason, kernels, targets)


def _is_the_projects(include: Include, folders: set[str]) -> bool:
    """In angle brackets, only a path that starts with one of the tree's folders is taken for its own."""
    folder, slash, _ = include.header.partition("/")
    return (not include.angled or (bool(slash) and folder in folders)) and not is_foreign_header(include.header)


def _users(kernel: Node, include: Site, program: Program) -> Iterator[Node]:
    """The kernel's functions that the missing header's definitions can reach."""
    included_by, includer = program.visibility.included_by, include.file
    later = (
        each
        for place, each in zip(includer.facts.includes, includer.included, strict=True)
        if place.start > include.start
    )
    in_unit = includer in included_by(kernel.file) or any(each and kernel.file in included_by(each) for each in later)
    return (node for node in program.graph.reached_by(kernel) if in_unit or includer in included_by(node.file))


def _unknown_constant(node: Node, program: Program) -> str | None:
    """One that it or its launches read, and that the tree does not define."""
    names = set(node.names)
    for launch in program.graph.launches(node) if node.kind == "kernel" else ():
        shape = identifiers(launch.site.code.partition("<<<")[2].partition(">>>")[0])
        names.update(name for name in shape if not (launch.launcher and _is_local(name, launch.launcher)))
    symbols = program.symbols
    for name in sorted(filter(_CONSTANT.fullmatch, names)):
        is_defined = (
            name in symbols.functions or name in symbols.declarations or name in program.preprocessor.macro_names
        )
        is_foreign = macro_role(name) or _LIBRARY_CONSTANT.fullmatch(name)
        if not (is_defined or is_foreign or name in program.attributes or _is_local(name, node)):
            users = sharing_locals(node, program) if is_pasted(node) else []
            if not any(_is_local(name, user) for user in users):
                return name
    return None


def _is_local(name: str, node: Node) -> bool:
    """A parameter, a variable or a member; or a template parameter of the function or of its class."""
    code = node.file.code
    heads = [code[each.start : each.body_start] for each in node.file.classes if each.start < node.start < each.end]
    if any(name in identifiers(head) for head in (code[node.start : node.facts.body_start], *heads)):
        return True
    sites = node.find(name)
    if sites and all(code.endswith(("::", "."), 0, site.start) for site in sites):
        return True
    befores = (code[max(site.start - 40, node.start) : site.start] for site in sites)
    return node.declares(name) or any(map(_ENDS_IN_TYPE.search, befores))
