"""Overloads on two of CUDA's types that are one type in HIP, such as the driver's error code and the runtime's."""

from collections.abc import Iterator

from wavescope.detectors.compile.selection import Reader, name_site
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.strictness import strictness
from wavescope.program import Node, State
from wavescope.syntax import ir

RULE = "library/merged-types"


@detector(RULE)
def merged_types(context: Context) -> Iterator[Detection]:
    reader, program = context.shared(Reader), context.program
    owners = ((site, site.owner) for site in program.occurrences(strictness().merged))
    for node in dict.fromkeys(owner for site, owner in owners if owner and site.start < owner.facts.body_start):
        homes = program.symbols.functions.get(node.name, {})
        others = [each for each in program.visibility.visible(node.file, homes) if each is not node]
        rivals = [each for each in others if each.facts.scope == node.facts.scope and each.kind == node.kind]
        # CUDA's samples keep each behind the include guard of a header that HIP does not have.
        rivals = [each for each in rivals if _is_likely_built(each, reader) and _is_likely_built(node, reader)]
        own = _parameters(node, reader) if rivals else []
        for rival in rivals:
            theirs = _parameters(rival, reader)
            if own and own != theirs and list(map(_in_hip, own)) == theirs:
                driver, runtime = next((a[0], b[0]) for a, b in zip(own, theirs, strict=True) if a != b)
                yield Detection(
                    rule=RULE,
                    message=f"`{driver}` and `{runtime}` are one type in HIP, so `{node.name}` is defined twice",
                    sites=[name_site(node), name_site(rival).as_role("evidence", "the other definition")],
                    subject=node.name,
                )


def _is_likely_built(node: Node, reader: Reader) -> bool:
    return reader.program.state(name_site(node), reader.targets[0]) >= State.LIKELY


def _parameters(node: Node, reader: Reader) -> list[tuple[str, str]]:
    """The name and the levels of each one's type."""
    found = []
    for scope in reader.of(node)[:1]:
        for parameter in scope.root.parameters if type(scope.root) is ir.Function else ():
            of = reader.typing.type_of(parameter, scope)
            found.append((of.name, of.levels) if of else (parameter.type.text if parameter.type else "", ""))
    return found


def _in_hip(parameter: tuple[str, str]) -> tuple[str, str]:
    return strictness().merged.get(parameter[0], parameter[0]), parameter[1]
