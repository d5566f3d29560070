"""Audits sources given as strings."""

import re
import tempfile
from pathlib import Path

import wavescope

ROOT = Path(__file__).resolve().parent.parent
# Ends a line that must be flagged, and names the rules unless the test does: `// expect: ptx/module, arch/cluster`
MARKER = re.compile(r"[ \t]*// expect(?:: (.*))?$", re.MULTILINE)


def write_tree(folder, files):
    for name, content in files.items():
        file = Path(folder, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())


def audit_sources(files, targets=("gfx942",), rocm="7.2", **options):
    """`files` maps paths to text or bytes; one string stands for `a.cu`."""
    with tempfile.TemporaryDirectory() as folder:
        write_tree(folder, files if isinstance(files, dict) else {"a.cu": files})
        return wavescope.audit(folder, targets, rocm=rocm, **{"jobs": 1, "cache": False} | options)


def findings(audit, rule="", status="open"):
    """The findings of a rule, or of every rule whose id starts with `rule`."""
    return [each for each in audit.findings if each.rule.startswith(rule) and each.status == status]


def flagged_lines(audit, rule="", status="open"):
    """The lines that those findings ask a user to look at."""
    places = (place for each in findings(audit, rule, status) for place in each.locations)
    return sorted({place.line for place in places if place.role != "evidence"})


def marked_lines(source):
    return [number for number, line in enumerate(source.split("\n"), 1) if MARKER.search(line)]


def shown(audit, rule=""):
    """The findings that a user is asked to look at by default."""
    return [each for each in findings(audit, rule) if each.confidence != "low" and each.impact != "performance"]


def check_marked(source, rule, headers=None, **options):
    """Asserts that a rule flags the marked lines and no others. Returns its findings."""
    found = shown(audit_sources({"a.cu": source, **(headers or {})}, **options), rule)
    places = (place for each in found for place in each.locations if place.path == "a.cu" and place.role != "evidence")
    assert sorted({place.line for place in places}) == marked_lines(source)
    return found
