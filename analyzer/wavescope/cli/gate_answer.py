"""The gate's answer, as an exit code and in words."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from wavescope.report.wording import counted

if TYPE_CHECKING:
    from wavescope.model import Audit
    from wavescope.triage.config import Config

PASSED, GATE_FAILED, ANALYSIS_FAILED = 0, 1, 2


class Verdict(NamedTuple):
    exit_code: int
    reason: str  # empty without a gate


def verdict_on(audit: Audit, config: Config) -> Verdict:
    from wavescope.report.unchecked import named_files
    from wavescope.triage.gate import apply_gate

    gate = apply_gate(audit, config)
    if gate.failures:
        remedy = "run it again, or mend or exclude what is named"
        return Verdict(ANALYSIS_FAILED, f"the analysis failed for {named_files(gate.failures)}; {remedy}")
    findings = counted(len(gate.findings), "new finding" if audit.comparison else "open finding")
    kernels = counted(len(gate.kernels), "newly unknown kernel" if audit.comparison else "unknown kernel")
    reasons = [f"{findings} of impact {config.fail_on} or worse"] if config.fail_on else []
    reasons += [kernels] if config.fail_on_unknown else []
    return Verdict(GATE_FAILED if gate.findings or gate.kernels else PASSED, " and ".join(reasons))
