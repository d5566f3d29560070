"""The audit against the executor, on generated kernels. `python -m benchmarks.generated` tries many more."""

from oracle.generator import labelled
from oracle.scoring import judge


def test_the_audit_agrees_with_the_executor():
    verdicts = [judge(library.name, library.source, differs) for library, differs in labelled(seed=1, count=48)]
    assert [str(each) for each in verdicts if each.wrong or each.unknown] == []
