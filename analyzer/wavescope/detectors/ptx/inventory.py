"""The tree's inline PTX by family, whether or not an AMD build sees it."""

from collections import Counter

from wavescope.detectors.detection import Context
from wavescope.detectors.findings import shared_locator
from wavescope.detectors.ptx.analysis import Statement, statements_in_scope
from wavescope.detectors.ptx.triton_assembly import python_statements
from wavescope.knowledge.ptx import Family, hardness
from wavescope.model import PtxReplacement, PtxUse

_MOST_INSTRUCTIONS = 20  # CUTLASS spells `wgmma` in two thousand ways


def ptx_inventory(context: Context) -> list[PtxUse]:
    """Hardest first."""
    by_family: dict[str, tuple[Family, list[Statement]]] = {}
    for statement in (*statements_in_scope(context), *python_statements(context)):
        if family := statement.family:
            by_family.setdefault(family.id, (family, []))[1].append(statement)
    ordered = sorted(by_family.values(), key=lambda entry: -hardness(entry[0]))
    return [_use(context, family, statements) for family, statements in ordered]


def _use(context: Context, family: Family, statements: list[Statement]) -> PtxUse:
    named = {each.asm.site: each.instructions[0].name for each in statements}
    failing = {each.asm.site for each in statements if not all(each.guards.values())}
    names = Counter(each.instructions[0].name for each in statements)
    owners = filter(None, {each.asm.place.owner for each in statements})
    kernels = {kernel for owner in owners for kernel in context.program.graph.kernels_reaching(owner)}
    ports = {target.id: family.port_for(target) for target in context.targets}
    return PtxUse(
        family=family.id,
        title=family.title,
        statements=len(named),
        guarded_statements=len(named.keys() - failing),
        occurrences=context.shared(shared_locator).occurrences(
            ((name, site) for site, name in named.items()), named.keys() - failing
        ),
        instructions=sorted(name for name, _ in names.most_common(_MOST_INSTRUCTIONS)),
        targets={name: PtxReplacement(kind=port.kind, replacement=port.replacement) for name, port in ports.items()},
        kernels=sorted(kernel.id for kernel in kernels if not kernel.file.external),
    )
