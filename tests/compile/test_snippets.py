"""The marked lines, and no others, are build errors of the snippet's rule."""

import pytest

from compiler.snippets import CASES, marked
from support import audit_sources, findings, flagged_lines


@pytest.mark.parametrize(("rule", "source"), CASES.values(), ids=CASES)
def test_marked_lines_are_reported(rule, source):
    audit = audit_sources(source)
    assert flagged_lines(audit, rule) == marked(source)
    assert {each.rule for each in findings(audit) if each.impact == "build-error"} <= {rule}
