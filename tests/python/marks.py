"""A case marks each line that is to be flagged with `# flagged: <rule>`. No other line may be."""

import re
import textwrap

from support import audit_sources

TRITON = "import os\nimport torch\nimport triton\nimport triton.language as tl\n"
_MARK = re.compile(r"[ \t]*(?:#|//) flagged: (\S+)$", re.MULTILINE)


def sources(files):
    named = files if isinstance(files, dict) else {"ops.py": TRITON + textwrap.dedent(files)}
    return {path: textwrap.dedent(text) for path, text in named.items()}


def audited(files, targets=("gfx942",), **options):
    return audit_sources({path: _MARK.sub("", text) for path, text in sources(files).items()}, targets, **options)


def flagged(audit):
    shown = (each for each in audit.findings if each.status == "open" and each.confidence != "low")
    return {
        (place.path, place.line, each.rule.partition("/")[2])
        for each in shown
        for place in each.locations
        if place.role != "evidence"
    }


def check(files, targets=("gfx942",), **options):
    audit = audited(files, targets, **options)
    marked = {
        (path, text.count("\n", 0, mark.start()) + 1, rule)
        for path, text in sources(files).items()
        for mark in _MARK.finditer(text)
        for rule in mark[1].split(",")
    }
    assert not audit.coverage.failed
    assert flagged(audit) == marked, f"missed {marked - flagged(audit)}, and flagged {flagged(audit) - marked} too"
    return audit


def tiers(audit, target="gfx942"):
    return {kernel.name: kernel.targets[target].tier for kernel in audit.kernels}
