from support import audit_sources
from wavescope import limits

LONG_KERNEL = "__global__ void k(int* p) {\n" + "  *p = __shfl_down(*p, 1);\n" * 1000 + "}\n"


def test_a_function_that_takes_too_long_to_parse_is_named(monkeypatch):
    assert not audit_sources(LONG_KERNEL).coverage.partial
    monkeypatch.setattr(limits, "MAX_PARSE_SECONDS", 0)
    audit = audit_sources(LONG_KERNEL)
    assert [note.reason for note in audit.coverage.partial] == ["syntax not understood in 1 function, first on line 1"]
    assert len(audit.kernels) == 1
