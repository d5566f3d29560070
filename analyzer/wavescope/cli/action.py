"""`wavescope action`: all that the GitHub Action does. `action.yml` passes its inputs as environment variables."""

from __future__ import annotations

import os
import re
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING

import click

from wavescope.cli.audit import audit_and_compare
from wavescope.cli.gate_answer import ANALYSIS_FAILED, verdict_on
from wavescope.cli.outputs import tell_warnings
from wavescope.cli.streams import tell, write_result
from wavescope.errors import WavescopeError
from wavescope.report import RenderOptions, render

if TYPE_CHECKING:
    from wavescope.model import Audit
    from wavescope.triage.config import Config

_REPORTS = {"json": "audit.json", "html": "report.html", "sarif": "results.sarif", "markdown": "summary.md"}


@click.command("action", hidden=True)
def command() -> int:
    """Audit a pull request or a commit inside a GitHub Actions job."""
    from wavescope.report.github import workflow_command
    from wavescope.report.markdown_text import prose

    try:
        return _run()
    except WavescopeError as error:
        write_result(workflow_command("error", str(error), title="wavescope could not run") + "\n", for_people=False)
        _append("GITHUB_STEP_SUMMARY", f"## wavescope could not run\n\nError: {prose(str(error))}\n")
        raise


def _run() -> int:
    from wavescope.report.github import workflow_command
    from wavescope.report.markdown_text import prose
    from wavescope.triage.config import load_settings

    path = Path(_input("path") or ".")
    config = load_settings(
        path,
        _input("config"),
        targets=re.findall(r"[^\s,]+", _input("targets")),
        rocm=_input("rocm"),
        fail_on=_input("fail-on"),
        fail_on_unknown=_switch("fail-on-unknown"),
        min_confidence=_input("min-confidence"),
        baseline=_input("baseline"),
    )
    audit = _audit(path, config)
    options = RenderOptions(min_confidence=config.min_confidence)
    files = _write_reports(audit, options)
    exit_code, reason = verdict_on(audit, config)
    verdict = reason and f"Gate {'failed' if exit_code else 'passed'}: {reason}."
    outputs = _counts(audit, config) | {"gate": "failed" if exit_code else "passed"} | files
    _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))
    _append("GITHUB_STEP_SUMMARY", render(audit, "markdown", options) + (verdict and f"\n**{prose(verdict)}**\n"))
    if exit_code == ANALYSIS_FAILED:  # first, since GitHub shows only so many
        write_result(workflow_command("error", verdict, title="wavescope could not finish") + "\n", for_people=False)
    write_result(render(audit, "github", options), for_people=False)
    tell_warnings(audit)
    if verdict:
        tell(verdict)
    return exit_code


def _input(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def _switch(name: str) -> bool | None:
    answers = {"true": True, "false": False, "": None}
    if (word := _input(name).lower()) not in answers:
        raise WavescopeError(f"{name} cannot be {_input(name)!r}; choose from true, false")
    return answers[word]


def _audit(path: Path, config: Config) -> Audit:
    from wavescope.cli.event import base_of_event
    from wavescope.pipeline.diff import audit_since

    if _input("diff") and _input("baseline"):
        raise WavescopeError("the inputs diff and baseline each name what to compare with; give one")
    if ref := _input("diff") or (not _input("baseline") and base_of_event(path)):
        # What earlier steps have generated or downloaded is no part of the change.
        return audit_since(path, config.settings, ref, tracked_only=True, is_ancestor=not _input("diff"))
    return audit_and_compare(path, config)


def _write_reports(audit: Audit, options: RenderOptions) -> dict[str, str]:
    folder = Path(mkdtemp(prefix="wavescope-reports-", dir=os.environ.get("RUNNER_TEMP")))
    for format, name in _REPORTS.items():
        write_result(render(_with_known_open(audit) if format == "sarif" else audit, format, options), folder / name)
    return {f"{format}-file": str(folder / name) for format, name in _REPORTS.items()}


def _with_known_open(audit: Audit) -> Audit:
    """Code scanning makes its own comparison, and would close every alert that an upload leaves out."""
    from msgspec.structs import replace

    findings = [replace(f, status="open") if f.status == "baselined" else f for f in audit.findings]
    return replace(audit, findings=findings)


def _counts(audit: Audit, config: Config) -> dict[str, object]:
    from wavescope.model import open_findings

    findings = open_findings(audit.findings, config.min_confidence)
    return {
        "findings": len(findings),
        "wrong-results": sum(finding.impact == "wrong-result" for finding in findings),
        "known": sum(finding.status == "baselined" for finding in audit.findings),
        "fixed": len(audit.comparison.fixed) if audit.comparison else 0,
        "kernels": len(audit.kernels),
    }


def _append(variable: str, text: str) -> None:
    if file := os.environ.get(variable):
        with open(file, "a", encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
            stream.write(text)
