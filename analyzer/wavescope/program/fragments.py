"""Files that are included inside a function, and so are part of it."""

from collections.abc import Sequence

from wavescope.facts.references import references
from wavescope.facts.schema import Function, References
from wavescope.program.source import Node, SourceFile
from wavescope.program.visibility import reach
from wavescope.syntax.directives import Include, blank_spans, join_lines


def link_fragments(files: Sequence[SourceFile]) -> None:
    """Gives each fragment a node, and adds its references to those of the functions that include it."""
    at_file_scope = {
        header for file in files for include, header in _includes(file) if not file.owner_at(include.start)
    }
    uses = [
        (owner, include, header)
        for file in files
        for include, header in _includes(file)
        if (owner := file.owner_at(include.start)) and not (header.has_guard and header in at_file_scope)
    ]
    parts = {header: reach([header], _unguarded_includes) for _, _, header in uses}
    fragments = {each for found in parts.values() for each in found}
    headers = {
        header
        for file in files
        if file not in fragments
        for include, header in _includes(file)
        if not file.owner_at(include.start)
    }
    for owner, include, header in uses:
        owner.file.fragments.append((include, header))
        for file in parts[header]:
            node = file.fragment = file.fragment or _node_of(file)
            owner.file.names |= file.names
            if owner.runs_on_device:
                node.kind = node.facts.kind = "device"
            owner.facts.references += (
                References(include.branch, each.names, each.calls) for each in node.facts.references
            )
    for file in fragments - headers:
        file.fragments = [(include, header) for include, header in _includes(file) if header in fragments]
        file.set_functions([])  # what looked like functions and variables are statements
        file.facts.declarations = []


def is_pasted(node: Node) -> bool:
    """Whether it shares its locals with the code that it stands in, as a macro or a fragment does."""
    return node.kind == "macro" or node is node.file.fragment


def _includes(file: SourceFile) -> list[tuple[Include, SourceFile]]:
    return [(include, header) for include, header in zip(file.facts.includes, file.included, strict=True) if header]


def _unguarded_includes(file: SourceFile) -> list[SourceFile]:
    return [header for _, header in _includes(file) if not header.has_guard]


def _node_of(file: SourceFile) -> Node:
    code = join_lines(blank_spans(file.code, file.facts.directive_spans))
    found = references(code, 0, len(code), file.facts.branches)
    return Node.of(file, Function(file.path.rpartition("/")[2], "", "host", 0, 0, 0, len(code), found))
