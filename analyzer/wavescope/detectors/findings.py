"""Turns a detection into findings: open where a target's build sees it, guarded where it does not."""

from collections.abc import Iterator, Sequence

from wavescope.detectors.detection import Context, Detection
from wavescope.detectors.locations import Locator
from wavescope.detectors.opt_ins import shared_opt_ins
from wavescope.knowledge.rules import load_rule
from wavescope.knowledge.targets import Target
from wavescope.model import CallStep, Finding, Status
from wavescope.program import CallGraph, Node, Site, State

_BLAMES_LAUNCHED_KERNELS = ("warp", "arch")  # a library call beside a launch is not that kernel's problem
_WEAKNESS = {"edit": 0, "use": 1, "evidence": 2}


def findings_of(detection: Detection, context: Context) -> Iterator[Finding]:
    rule = load_rule(detection.rule)
    sites = _distinct(detection.sites)
    groups: dict[tuple[Status, tuple[Site, ...]], list[Target]] = {}
    for target in context.targets if detection.targets is None else detection.targets:
        if rule.holds_for(target, context.rocm):
            for status, kept in _split(sites, detection, context, target):
                groups.setdefault((status, kept), []).append(target)
    for (status, kept), targets in groups.items():
        yield _finding(detection, status, kept, targets, context)


def _distinct(sites: Sequence[Site]) -> list[Site]:
    """One site per line, with its strongest role."""
    by_line: dict[tuple[str, int], Site] = {}
    for site in sites:
        line = site.file.path, site.line
        if _WEAKNESS[site.role] < _WEAKNESS[by_line.setdefault(line, site).role]:
            by_line[line] = site
    return list(by_line.values())


def _split(
    sites: list[Site], detection: Detection, context: Context, target: Target
) -> Iterator[tuple[Status, tuple[Site, ...]]]:
    if detection.guarded_by:
        yield "guarded", tuple(sites)
        return
    live = {site for site in sites if context.program.is_live(site, target)}
    decisive = (
        [site for site in sites if site.role == "edit"] or [site for site in sites if site.role == "use"] or sites
    )
    if not live.isdisjoint(decisive):
        yield "open", _led_by(decisive, [site for site in sites if site in live or site.role == "evidence"])
    if not live.issuperset(decisive):
        hidden = [site for site in sites if site not in live or site.role == "evidence"]
        yield "guarded", _led_by(decisive, sites if live.isdisjoint(decisive) else hidden)


def _led_by(decisive: list[Site], sites: list[Site]) -> tuple[Site, ...]:
    first = sites[0] if sites[0].role != "evidence" else next(site for site in sites if site in decisive)
    return first, *(site for site in sites if site is not first)


def _finding(
    detection: Detection, status: Status, sites: tuple[Site, ...], targets: list[Target], context: Context
) -> Finding:
    program, rule, target = context.program, load_rule(detection.rule), targets[0]
    graph = program.graph_for(target) if status == "open" else program.graph
    kernels, way = _kernels(graph, sites, rule.category in _BLAMES_LAUNCHED_KERNELS, detection.kernels)
    confidence, message = detection.confidence, detection.message
    if confidence == "high" and all(program.state(site, target) == State.UNLIKELY for site in sites[:1]):
        confidence = "medium"
    if status == "open" and (switch := _unset_switch(sites, target, context)):
        confidence, message = "low", f"{message.rstrip('.')}. It is built only with `{switch}`, which nothing here sets"
    work = detection.work or rule.work
    locator = context.shared(shared_locator)
    return Finding(
        rule=rule.id,
        category=rule.category,
        impact=detection.impact or rule.impact,
        confidence=confidence,
        status=status,
        targets=[each.id for each in targets],
        message=message,
        fix=detection.fix or rule.fix,
        locations=[locator.locate(site) for site in sites],
        kernels=sorted(kernel.id for kernel in kernels),
        call_path=[CallStep(name=node.qualified_name, path=node.file.path, line=node.line) for node in way],
        subject=detection.subject,
        work={each.id: work.get(each.id, rule.work) if isinstance(work, dict) else work for each in targets},
        target_fixes={
            each.id: detection.target_fixes[each.id] for each in targets if each.id in detection.target_fixes
        },
        status_reason="" if status == "open" else detection.guarded_by or program.guard(sites[0], target),
        witness=detection.witness,
    )


def _unset_switch(sites: Sequence[Site], target: Target, context: Context) -> str:
    """A constant may be written outside the branch that it goes wrong in, or the other way round."""
    opt_ins = context.shared(shared_opt_ins)
    for role in ("edit", "use"):
        switches = [opt_ins.switch(site, target) for site in sites if site.role == role]
        if switches and all(switches):
            return switches[0]
        if role == "edit" and any(site.owner and site.owner.kind != "macro" for site in sites if site.role == role):
            break
    return ""


def shared_locator(context: Context) -> Locator:
    return Locator(context.tree)


def _kernels(
    graph: CallGraph, sites: Sequence[Site], with_launched: bool, given: Sequence[Node] | None
) -> tuple[set[Node], list[Node]]:
    """The kernels that the sites concern, and one way from such a kernel to a site."""
    owners = list(dict.fromkeys(owner for site in sites if site.role != "evidence" and (owner := site.owner)))
    kernels = set(given or ())
    if given is None:
        for owner in owners:
            kernels.update(graph.kernels_reaching(owner))
            if with_launched and not owner.runs_on_device:
                kernels.update(graph.kernels_launched_by(owner))
        kernels = {kernel for kernel in kernels if not kernel.file.external}
    for owner in [*owners, *filter(None, (site.owner for site in sites))]:
        if kernel := next((each for each in graph.kernels_reaching(owner) if each in kernels), None):
            return kernels, graph.path(kernel, owner)
    return kernels, sorted(kernels, key=lambda kernel: kernel.id)[:1]
