"""What fails a build."""

from typing import NamedTuple

from wavescope.model import (
    IMPACTS,
    Audit,
    Confidence,
    FileNote,
    Finding,
    Impact,
    Kernel,
    open_findings,
    unknown_kernels,
)
from wavescope.triage.config import Config


class Gate(NamedTuple):
    """All empty if no gate was asked for."""

    findings: list[Finding]
    kernels: list[Kernel]  # that are unknown
    failures: list[FileNote]  # of the analysis, which leave the gate without an answer


def apply_gate(audit: Audit, config: Config) -> Gate:
    return Gate(
        failing_findings(audit, config.fail_on, config.min_confidence),
        [kernel for kernel, _ in unknown_kernels(audit)] if config.fail_on_unknown else [],
        audit.coverage.failed if config.fail_on or config.fail_on_unknown else [],
    )


def failing_findings(audit: Audit, fail_on: Impact | None, min_confidence: Confidence = "medium") -> list[Finding]:
    if fail_on is None:
        return []
    bad_enough = IMPACTS[: IMPACTS.index(fail_on) + 1]
    return [finding for finding in open_findings(audit.findings, min_confidence) if finding.impact in bad_enough]
