"""SARIF 2.1.0, within what GitHub code scanning accepts."""

from typing import Any
from urllib.parse import quote

from wavescope.knowledge.rules import all_rules
from wavescope.model import Audit, Confidence, Finding, Impact, Location, RuleInfo
from wavescope.report.json import render_json
from wavescope.report.review import anchors, clipped, message_at, ranked_findings, repository_path, rule_of
from wavescope.report.unchecked import SharedGap, named_files, reported_gaps, unread_files
from wavescope.report.wording import counted
from wavescope.triage.fingerprints import function_name
from wavescope.version import VERSION

Json = Any

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS: dict[Impact, str] = {
    "wrong-result": "error",
    "runtime-error": "error",
    "build-error": "warning",
    "performance": "note",
}
# GitHub keeps 5,000 results and 100 locations of each, and refuses a file over 10 MB gzipped.
_MOST_RESULTS = 5000
_MOST_LOCATIONS = 100
_MOST_LOCATIONS_IN_ALL = 100_000
_MOST_DESCRIPTION_CHARACTERS = 1024
_MOST_LINKS = 5


def render_sarif(audit: Audit, *, min_confidence: Confidence = "medium") -> str:
    findings = ranked_findings(audit, min_confidence)
    kept = findings[:_MOST_RESULTS]
    rules = _rules(audit, kept)
    indexes = {rule["id"]: index for index, rule in enumerate(rules)}
    most_locations = min(_MOST_LOCATIONS, _MOST_LOCATIONS_IN_ALL // max(len(kept), 1))
    run = {
        "tool": {"driver": {"name": "wavescope", "semanticVersion": audit.tool_version or VERSION, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "invocations": [_invocation(audit, left_out=len(findings) - len(kept))],
        "results": [_result(audit, finding, indexes[finding.rule], most_locations) for finding in kept],
    }
    log: Json = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}
    return render_json(log)


def _rules(audit: Audit, findings: list[Finding]) -> list[Json]:
    if not findings:  # GitHub wants rules even for a clean run
        return [
            _rule(RuleInfo(id=r.id, title=r.title, why=r.why, fix=r.fix, sources=list(r.sources)), r.impact, "high")
            for r in all_rules()
        ]
    worst = {finding.rule: finding for finding in reversed(findings)}
    return [_rule(rule_of(audit, finding), finding.impact, finding.confidence) for _, finding in sorted(worst.items())]


def _rule(rule: RuleInfo, impact: Impact, precision: Confidence) -> Json:
    sources = "".join(f"\n- {source}" for source in rule.sources)
    return {
        "id": rule.id,
        "name": rule.id.replace("/", "-").title().replace("-", ""),
        "shortDescription": {"text": clipped(_plain(rule.title), _MOST_DESCRIPTION_CHARACTERS)},
        "fullDescription": {"text": clipped(_plain(rule.why), _MOST_DESCRIPTION_CHARACTERS)},
        "help": {
            "text": _plain(f"{rule.why}\n\nFix: {rule.fix}\n\nExamples: wavescope explain {rule.id}"),
            "markdown": _literal_braces(
                f"{rule.why}\n\n**Fix:** {rule.fix}\n\n**Examples:** `wavescope explain {rule.id}`"
                + (sources and f"\n\n**Sources:**\n{sources}")
            ),
        },
        "defaultConfiguration": {"level": _LEVELS[impact]},
        "properties": {"precision": precision, "tags": ["portability", rule.id.partition("/")[0]]},
    }


def _invocation(audit: Audit, left_out: int) -> Json:
    notes = [*audit.warnings]
    if left_out:
        notes.append(f"{counted(left_out, 'more finding')} left out, since GitHub keeps {_MOST_RESULTS:,}.")
    notes += [f"{title}, {named_files(files, _MOST_LOCATIONS)}." for title, files in unread_files(audit)]
    gaps = reported_gaps(audit)
    if gaps[_MOST_RESULTS:]:
        notes.append(f"{counted(len(gaps) - _MOST_RESULTS, 'more gap')} left out; the JSON report holds them all.")
    notifications = [{"level": "warning", "message": _message(note)} for note in notes]
    notifications += [_gap(audit, each) for each in gaps[:_MOST_RESULTS]]
    return {"executionSuccessful": True, "toolExecutionNotifications": notifications}


def _gap(audit: Audit, shared: SharedGap) -> Json:
    """A notification, since it tells of the analysis and not of a fault."""
    gap = shared.gap
    return {
        "level": "warning",
        "message": _message(shared.message),
        "locations": [_location(audit, Location(path=gap.path, line=gap.line, end_line=gap.line, role="evidence"))],
        "properties": {"tier": "unknown", "kind": gap.kind, "targets": shared.targets},
    }


def _result(audit: Audit, finding: Finding, rule_index: int, most_locations: int) -> Json:
    anchor = anchors(finding)[0]
    others = sorted((place for place in finding.locations if place is not anchor), key=lambda place: not place.new)
    related = dict(enumerate(others[: most_locations - 1], start=1))
    result: Json = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.impact],
        "message": {"text": _result_text(finding, anchor, related)},
        "locations": [_location(audit, anchor)],
        "partialFingerprints": {"wavescope/v1": finding.fingerprint},
        "properties": {"impact": finding.impact, "confidence": finding.confidence, "targets": finding.targets},
    }
    if finding.witness:
        result["properties"]["witness"] = finding.witness
    if related:
        result["relatedLocations"] = [{"id": id_, **_location(audit, place)} for id_, place in related.items()]
    if finding.edits:
        result["fixes"] = [_fix(audit, finding)]
    if finding.call_path:
        result["codeFlows"] = [{"threadFlows": [{"locations": _flow(audit, finding, most_locations)}]}]
    return result


def _fix(audit: Audit, finding: Finding) -> Json:
    replacements: dict[str, list[Json]] = {}
    for edit in finding.edits:
        last = edit.line + max(len(edit.before) - 1, 0)
        end = len(edit.before[-1]) + 1 if edit.before else 1
        replacements.setdefault(edit.path, []).append(
            {
                "deletedRegion": {"startLine": edit.line, "startColumn": 1, "endLine": last, "endColumn": end},
                "insertedContent": {"text": "\n".join(edit.after) + ("" if edit.before else "\n")},
            }
        )
    return {
        "description": _message("Run `wavescope fix --write`: it makes these edits, and the others that they need."),
        "artifactChanges": [
            {"artifactLocation": _artifact(audit, path), "replacements": each} for path, each in replacements.items()
        ],
    }


def _artifact(audit: Audit, path: str) -> Json:
    return {"uri": quote(repository_path(audit, path)), "uriBaseId": "%SRCROOT%"}


def _result_text(finding: Finding, anchor: Location, related: dict[int, Location]) -> str:
    witness = f"\nWitness: {finding.witness.text}" if finding.witness else ""
    text = _plain(f"{message_at(finding, anchor)}{witness}\nFix: {finding.fix}\nTargets: {', '.join(finding.targets)}.")
    links = [f"[{_link_text(place)}]({id_})" for id_, place in list(related.items())[:_MOST_LINKS]]
    if (more := len(finding.locations) - 1 - len(links)) > 0:
        links.append(f"and {counted(more, 'more place')}")
    return f"{text}\nSee {', '.join(links)}." if links else text


def _link_text(place: Location) -> str:
    text = _literal_braces(f"{place.path.rpartition('/')[2]}:{place.line}")
    return text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")


def _flow(audit: Audit, finding: Finding, most_locations: int) -> list[Json]:
    """From a kernel, through the functions that it calls, to the faulty statement."""
    steps = [
        Location(
            path=step.path,
            line=step.line,
            end_line=step.line,
            role="evidence",
            label=f"calls {step.name}" if index else f"kernel {step.name}",
        )
        for index, step in enumerate(finding.call_path[: most_locations - 1])
    ]
    last = finding.call_path[-1]
    inside = (p for p in finding.locations if p.path == last.path and function_name(p.function) == last.name)
    fault = next(inside, finding.locations[0])
    return [{"location": _location(audit, place, fallback_label=finding.message)} for place in (*steps, fault)]


def _location(audit: Audit, place: Location, fallback_label: str = "") -> Json:
    end_column = place.end_column
    if place.end_line == place.line and end_column <= place.column:
        end_column = max(len(place.excerpt), place.column) + 1
    location = {
        "physicalLocation": {
            "artifactLocation": _artifact(audit, place.path),
            "region": {
                "startLine": place.line,
                "startColumn": place.column,
                "endLine": place.end_line,
                "endColumn": end_column,
            },
        }
    }
    label = place.label or fallback_label
    return {**location, "message": _message(label)} if label else location


def _message(text: str) -> Json:
    return {"text": _plain(text)}


def _plain(text: str) -> str:
    """Text in which nothing reads as a placeholder or, like `table[i](2)`, as a link."""
    return _literal_braces(text).replace("](", "] (")


def _literal_braces(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
