"""`__device__` behind a test of one of NVIDIA's macros, so that HIP takes the function for a host function."""

from collections.abc import Iterator

from wavescope.detectors.compile.selection import Reader, name_site, nvidia_test_around
from wavescope.detectors.compile.spaces import HOST, attribute_macro, head_words, spaces_among
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.program import NVIDIA_DEVICE, Node, Program, Site, View
from wavescope.syntax.words import identifiers

RULE = "arch/device-attribute-lost"

_MOST_SHOWN = 3


@detector(RULE)
def lost_attributes(context: Context) -> Iterator[Detection]:
    reader, program = context.shared(Reader), context.program
    view, graph = View(reader.targets[0], True), program.graph_for(reader.targets[0])
    causes: dict[tuple[str, Site], list[Node]] = {}
    for node in (node for file in reader.files for node in file.functions if node.runs_on_device):
        # One for the device alone that no kernel here calls is there for the kernels of the project's users.
        is_needed = graph.kernels_reaching(node) or not node.facts.is_host_too
        if is_needed and (test := _test_behind(node, program)) and _is_lost(node, view, reader):
            causes.setdefault(test, []).append(node)
    for (macro, test_site), nodes in causes.items():
        shown = [name_site(node).as_role("evidence", "becomes a host function") for node in nodes[:_MOST_SHOWN]]
        kernels = [kernel for node in nodes for kernel in graph.kernels_reaching(node)]
        yield Detection(
            rule=RULE,
            message=f"HIP does not define `{macro}`, so functions that kernels call lose `__device__`",
            sites=[test_site, *shown],
            confidence="high" if kernels else "medium",
            subject=macro,
            kernels=kernels,
        )


def _test_behind(node: Node, program: Program) -> tuple[str, Site] | None:
    """The test under which nvcc gets the function's attribute: in its head, or around a macro that the head uses."""
    file = node.file
    start = min(node.start, file.statement_start(node.start))
    places = [site for site in file.find("__device__", start, node.facts.name_start) if _is_apart(site, node)]
    names = sorted(identifiers(file.code[start : node.facts.name_start]))
    for name in names:
        is_attribute = name in program.attributes and "__device__" in program.attributes[name].spaces
        if is_attribute and (macro := attribute_macro(program, name, file, node.start, NVIDIA_DEVICE)):
            places.append(Site(macro.file, macro.start, macro.end))
            names += sorted(macro.names.difference(names))
    return next(filter(None, map(nvidia_test_around, places)), None)


def _is_apart(attribute: Site, node: Node) -> bool:
    return node.file.branch_at(attribute.start) != node.file.branch_at(node.facts.name_start)


def _is_lost(node: Node, view: View, reader: Reader) -> bool:
    if not reader.sees(node.file, node.facts.name_start, view):
        return False
    words = head_words(reader.program, node.file, node.start, node.facts.name_start, view)
    return "constexpr" not in words and spaces_among(words, reader.program.attributes) == HOST
