"""`wavescope audit`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from wavescope.cli.gate_answer import ANALYSIS_FAILED, verdict_on
from wavescope.cli.options import PATH, Analysis, analysis_options, choice, min_confidence_option, output_options
from wavescope.cli.outputs import Outputs
from wavescope.cli.progress import progress_bar
from wavescope.cli.streams import tell
from wavescope.model import IMPACTS, Audit, Confidence

if TYPE_CHECKING:
    from wavescope.triage.config import Config


@click.command("audit")
@click.argument("path", type=PATH, default=".")
@output_options
@min_confidence_option
@click.option(
    "--fail-on",
    type=choice([*IMPACTS, "never"]),
    metavar="IMPACT",
    help=f"Exit with 1 on an open finding of this impact or worse: {', '.join(IMPACTS)}, or never (default).",
)
@click.option(
    "--fail-on-unknown/--no-fail-on-unknown",
    default=None,
    help="Also exit with 1 on a kernel that is unknown; after a comparison, newly so.",
)
@click.option("--baseline", type=PATH, metavar="FILE", help="Report only what this earlier JSON audit does not hold.")
@click.option("--diff", "ref", metavar="REF", help="Report only what is new since this git commit.")
@analysis_options
def command(
    path: Path,
    outputs: Outputs,
    analysis: Analysis,
    min_confidence: Confidence | None,
    fail_on: str | None,
    fail_on_unknown: bool | None,
    baseline: Path | None,
    ref: str | None,
) -> int:
    """Report what breaks on AMD GPUs in PATH, a folder or one file (default: .), and what the port costs.

    Exits with 0, with 1 if the gate fails, or with 2 after an error or if a gate rests on a failed analysis.
    """
    if baseline and ref is not None:
        raise click.UsageError("--baseline and --diff each name what to compare with; give one.")
    config = analysis.load(
        path, fail_on=fail_on, fail_on_unknown=fail_on_unknown, min_confidence=min_confidence, baseline=baseline
    )
    outputs.check(reading=path)
    audit = audit_and_compare(path, config, ref)
    outputs.write(audit, config.min_confidence)
    exit_code, reason = verdict_on(audit, config)
    if exit_code == ANALYSIS_FAILED:
        tell(f"the gate cannot pass: {reason}", "error")
    elif exit_code:
        tell(f"gate failed: {reason}")
    return exit_code


def audit_and_compare(path: Path, config: Config, ref: str | None = None) -> Audit:
    """The audit, compared with the commit `ref` if there is one, or else with the configured baseline."""
    if ref is not None:
        from wavescope.pipeline.diff import audit_since

        with progress_bar() as progress:
            return audit_since(path, config.settings, ref, progress)

    from wavescope.pipeline import run_audit
    from wavescope.triage.baseline import compare
    from wavescope.triage.stored import load_audit
    from wavescope.triage.worktree import WorkTree

    earlier = load_audit(config.baseline) if config.baseline else None
    with progress_bar() as progress:
        audit = run_audit(path, config.settings, progress)
    if earlier and config.baseline:
        return compare(audit, earlier, config.baseline.name, sources=WorkTree(path, config.settings))
    return audit
