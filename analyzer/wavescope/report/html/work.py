"""Which findings are work on one GPU, and for which kernels. Every view takes its answer from here."""

from collections import defaultdict
from collections.abc import Iterable

from wavescope.model import TIERS, Audit, Confidence, Finding, Kernel, Tier, open_findings


class Work:
    def __init__(self, audit: Audit, target: str, min_confidence: Confidence) -> None:
        plan = audit.effort[target].plan if target in audit.effort else []
        planned = {fingerprint for step in plan for fingerprint in step.findings}
        required = {fingerprint for step in plan if not step.optional for fingerprint in step.findings}
        self.optional = planned - required
        self._with_optional_work = {kernel for step in plan if step.optional for kernel in step.kernels}
        self._with_required_work = {kernel for step in plan if not step.optional for kernel in step.kernels}
        self._required_work = {
            each.fingerprint: each.work.get(target) for each in audit.findings if each.fingerprint in required
        }
        self._target = target
        counted = open_findings(audit.findings, min_confidence, baselined=True)
        self.open = [finding for finding in counted if target in finding.targets]
        # Guarded, with nothing in their place: the plan charges for them.
        self.unported = [each for each in audit.findings if each.status == "guarded" and each.fingerprint in planned]

        # Guarded code can be one kernel's work and not another's, which has an AMD branch. The breakdown tells.
        self._kernels: dict[str, set[str]] = defaultdict(set)
        for finding in self.open:
            self._kernels[finding.fingerprint].update(finding.kernels)
        for kernel in audit.kernels:
            for item in kernel.targets[target].breakdown if target in kernel.targets else ():
                for fingerprint in item.findings:
                    self._kernels[fingerprint].add(kernel.id)

    def is_optional(self, finding: Finding) -> bool:
        return finding.fingerprint in self.optional

    def required_tier(self, kernel: Kernel) -> Tier | None:
        """Its tier by the required work alone; None if it has work, but only for full parity."""
        effort = kernel.targets[self._target]
        if kernel.id not in self._with_optional_work:
            return effort.tier
        if kernel.id not in self._with_required_work:
            return None
        work = (self._required_work.get(key) for item in effort.breakdown for key in item.findings)
        tiers: list[Tier] = ["mechanical", *(each for each in work if each)]
        return min(effort.tier, max(tiers, key=TIERS.index), key=TIERS.index)

    def kernels_of(self, findings: Iterable[Finding]) -> list[str]:
        return sorted({kernel for finding in findings for kernel in self._kernels.get(finding.fingerprint, ())})

    def findings_by_kernel(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for fingerprint, kernels in self._kernels.items():
            for kernel in kernels:
                found[kernel].append(fingerprint)
        return found
