"""GitLab's Code Quality report."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from wavescope.model import Audit, Confidence, Impact, Location
from wavescope.report.json import render_json
from wavescope.report.review import anchors, message_at, ranked_findings, repository_path
from wavescope.report.unchecked import reported_gaps, unread_files
from wavescope.triage.fingerprints import Fingerprinter
from wavescope.triage.matching import fault_locations, statement_place

_SEVERITIES: dict[Impact, str] = {
    "wrong-result": "blocker",
    "runtime-error": "critical",
    "build-error": "major",
    "performance": "minor",
}


def render_gitlab(audit: Audit, *, min_confidence: Confidence = "medium") -> str:
    """One entry for each faulty statement: GitLab compares fingerprints, and must see a new use of a known cause."""
    fingerprints = _fingerprints(audit)
    entries: Any = [
        {
            "description": f"{message_at(finding, location)} Fix: {finding.fix}",
            "check_name": finding.rule,
            "fingerprint": fingerprints[id(finding), id(location)],
            "severity": _SEVERITIES[finding.impact],
            "location": {"path": repository_path(audit, location.path), "lines": {"begin": location.line}},
        }
        for finding in ranked_findings(audit, min_confidence)
        for location in _one_per_statement(anchors(finding) if audit.comparison else fault_locations(finding))
    ]
    return render_json([*entries, *_unchecked(audit)])


def _unchecked(audit: Audit) -> Iterator[dict[str, object]]:
    """Gaps and unread files, as entries of the lowest severity: the format has no other place for them."""
    rows = [(f"unknown/{each.gap.kind}", each.message, each.gap.path, each.gap.line) for each in reported_gaps(audit)]
    for title, notes in unread_files(audit):
        rows += [("unknown/unread-file", f"{title}: {note.reason}", note.path, 1) for note in notes]
    seen: Counter[tuple[str, str]] = Counter()
    for check, description, path, line in sorted(rows, key=lambda row: row[2:]):
        seen[check, path] += 1
        identity = f"{check}\0{path}\0{seen[check, path]}".encode(errors="backslashreplace")
        yield {
            "description": description,
            "check_name": check,
            "fingerprint": hashlib.blake2b(identity, digest_size=8).hexdigest(),
            "severity": "info",
            "location": {"path": repository_path(audit, path), "lines": {"begin": line}},
        }


def _one_per_statement(locations: list[Location]) -> list[Location]:
    firsts: dict[object, Location] = {}
    for location in locations:
        firsts.setdefault(statement_place(location), location)
    return list(firsts.values())


def _fingerprints(audit: Audit) -> dict[tuple[int, int], str]:
    """Numbered over every finding, in source order, so that none depends on what is reported."""
    places = [(finding, location) for finding in audit.findings for location in finding.locations]
    places.sort(key=lambda pair: (pair[1].role == "evidence", pair[1].path, pair[1].line, pair[1].column))
    fingerprinter = Fingerprinter()
    return {(id(finding), id(location)): fingerprinter.next(finding, location) for finding, location in places}
