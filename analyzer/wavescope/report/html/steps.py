"""What the page needs to know of a plan beyond its fields."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from wavescope.model import Audit, Finding, PlanStep
from wavescope.report.html.causes import cause_id


def completed_plan(plan: Sequence[PlanStep], audit: Audit) -> list[PlanStep]:
    """An audit of an earlier release gives its steps no id, files or kernels. They follow from the findings."""
    if all(step.id for step in plan):
        return list(plan)
    findings = {finding.fingerprint: finding for finding in audit.findings}
    homes = {kernel.id: kernel.path for kernel in audit.kernels}
    steps, seen = [], Counter[str]()
    for step in plan:
        own = [findings[fingerprint] for fingerprint in step.findings if fingerprint in findings]
        finished = [*step.frees, *step.leaves_unknown]
        paths = [*(homes[id_] for id_ in finished if id_ in homes), *(each.locations[0].path for each in own)]
        key = " ".join(sorted(step.findings or finished)) or step.title
        seen[key] += 1
        steps.append(
            replace(
                step,
                id=digest([key, str(seen[key])]),
                paths=list(dict.fromkeys(paths)),
                kernels=sorted({*finished, *(id_ for each in own for id_ in each.kernels)}),
            )
        )
    return steps


def digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:8]


def extent(step: PlanStep, namesakes: Sequence[PlanStep], findings: Mapping[str, Finding]) -> list[str]:
    """The files, kernels and causes that a tick vouches for. A step keeps its id when other work joins it.

    `namesakes` have the step's id, on every GPU. The automatic fix and the set-up are done once for them all.
    """
    parts: set[str] = set()
    for each in [step] if step.kind == "edit" else namesakes:
        parts.update(each.paths, each.kernels, (cause_id(findings[key]) for key in each.findings if key in findings))
    return sorted(parts)


def steps_awaited(plan: Sequence[PlanStep]) -> Mapping[str, list[int]]:
    """For each kernel that a step finishes, the positions of all its steps, so they can be ticked in any order."""
    waiting: dict[str, set[int]] = defaultdict(set)
    awaited: dict[str, list[int]] = {}
    for at, step in enumerate(plan):
        for kernel in step.kernels:
            waiting[kernel].add(at)
        awaited |= {kernel: sorted({at, *waiting[kernel]}) for kernel in (*step.frees, *step.leaves_unknown)}
    return awaited
