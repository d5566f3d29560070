"""What the audit holds clang to refuse, against the compiler."""

import pytest

from compiler.hipcc import HOST, compile_hip, hipify
from compiler.snippets import CASES, marked

pytestmark = pytest.mark.usefixtures("hip_compiler")


@pytest.mark.parametrize("source", [source for _, source in CASES.values()], ids=CASES)
def test_clang_refuses_the_marked_snippets(source):
    results = (compile_hip(hipify(source), target) for target in ("gfx942", HOST))
    refusal = next((each for each in results if not each.builds), None)
    assert bool(refusal) == bool(marked(source)), refusal
    assert not (refusal and refusal.lacks_header)
