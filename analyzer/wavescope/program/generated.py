"""Functions that only exist once a macro is expanded, such as `DEFINE_KERNEL(add) { ... }`."""

from collections.abc import Mapping, Sequence

from wavescope.facts.extraction import describe_function
from wavescope.facts.schema import Problem, References
from wavescope.program.preprocessor import Preprocessor
from wavescope.program.source import Node, SourceFile
from wavescope.program.views import NVIDIA_DEVICE, View
from wavescope.syntax.attributes import Attribute, blank_attributes
from wavescope.syntax.expansion import ExpansionTooLarge
from wavescope.syntax.masking import mask
from wavescope.syntax.outline import outline
from wavescope.syntax.words import identifiers


def add_generated_functions(
    files: Sequence[SourceFile], preprocessor: Preprocessor, attributes: Mapping[str, Attribute], view: View
) -> None:
    makers = _function_making_macros(files, attributes)
    for file in files:
        if makers.isdisjoint(file.names):
            continue
        headed = [node for node in file.functions if node.name in makers]
        uses = [(node.name, node.facts.scope, node.start, node.end) for node in headed] + [
            (each.names[0], each.scope, each.start, each.end)
            for each in file.facts.declarations
            if each.kind == "invocation" and each.names[0] in makers
        ]
        made = [node for use in uses for node in _expand_use(file, *use, preprocessor, attributes, makers, view)]
        replaced = {node.start for node in made}
        kept = [node for node in file.functions if node.start not in replaced]
        file.set_functions(sorted(kept + made, key=lambda node: node.start))


def _function_making_macros(files: Sequence[SourceFile], attributes: Mapping[str, Attribute]) -> set[str]:
    """Macros that spell out a GPU function or a launcher, and the macros that use those."""
    marks = {name for name, attribute in attributes.items() if attribute.spaces}
    macros = [macro for file in files for macro in file.macros if macro.name not in attributes]
    launching = {
        owner.name
        for file in files
        for launch in file.facts.launches
        if (owner := file.owner_at(launch.start)) and owner.kind == "macro" and "void" in owner.names
    }
    makers = launching | {macro.name for macro in macros if not marks.isdisjoint(macro.names)}
    while fresh := {macro.name for macro in macros if not makers.isdisjoint(macro.names)} - makers:
        makers |= fresh
    return makers


def _expand_use(
    file: SourceFile,
    macro_name: str,
    scope: str,
    start: int,
    end: int,
    preprocessor: Preprocessor,
    attributes: Mapping[str, Attribute],
    makers: set[str],
    view: View,
) -> list[Node]:
    if not preprocessor.state_at(file, start, view):
        view = NVIDIA_DEVICE
    try:
        plain = mask(preprocessor.expand(file, start, end, view, keep=lambda name: name not in makers).string).code
    except ExpansionTooLarge:
        line = file.line_of(start)
        file.facts.problems.append(Problem(f"the macro used on line {line} expands too far", line))
        return []
    bare = blank_attributes(plain, identifiers(plain), attributes)
    written = [part for node in file.functions if node.start == start for part in node.facts.references]
    nodes = []
    for definition in outline(bare).definitions:
        facts = describe_function(definition, plain, bare, [], attributes)
        facts.scope = "::".join(filter(None, (scope, facts.scope)))
        facts.start = facts.name_start = facts.body_start = start
        facts.end = end
        own, branch = facts.references[0], file.branch_at(start)
        facts.references = [*written, References(branch, [*own.names, macro_name], own.calls)]
        nodes.append(Node(file, facts, facts.name, facts.kind, start, end, generated=True))
    return nodes
