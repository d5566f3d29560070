"""The labelled cases: each marked line is flagged by the rules that it names, and no other line is."""

import pytest

from labelled import CASES, flagged, read_case
from support import audit_sources


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.name}")
def test_case(case):
    sources, labels = read_case(case)
    assert bool(labels) != (case.parent.name == "portable")
    assert flagged(audit_sources(sources)) == labels
