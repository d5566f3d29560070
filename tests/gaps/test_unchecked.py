"""What a detector leaves unchecked becomes gaps, the tier `unknown` and a plan that does not count on those kernels."""

import pytest

from support import audit_sources
from wavescope.detectors import Unchecked, all_detectors
from wavescope.detectors.detection import DETECTORS

SOURCE = """__device__ int helper(int x) { return x + MARK; }
__global__ void caller(int* p) { *p = helper(*p); }
__global__ void faulty(int* p) { *p = __dp4a(helper(*p), 1, 0); }
__global__ void only_faulty(int* p) { *p = __dp4a(*p, 1, 0); }
__global__ void launched(int* p) { *p = 1; }
void run(int* p) { launched<<<1, MARK>>>(p); }
__global__ void guarded(int* p) {
  *p = 1;
#ifndef __HIP_PLATFORM_AMD__
  *p = helper(MARK);
#else
  *p = 2;
#endif
}
"""


@pytest.fixture
def audit_marked(monkeypatch):
    """Audits with a detector that leaves each `MARK` unchecked, twice."""
    all_detectors()

    def audit(files, targets=("gfx942",), options=lambda context: {}):
        def marks(context):
            for site in 2 * list(context.program.occurrences(["MARK"]))[::-1]:
                yield Unchecked("budget", site, "too long", **options(context))

        monkeypatch.setitem(DETECTORS, marks, ())
        return audit_sources(files, targets)

    return audit


def verdicts(audit, target="gfx942"):
    efforts = {kernel.name: kernel.targets[target] for kernel in audit.kernels}
    return {name: (effort.tier, [gap.line for gap in effort.gaps]) for name, effort in efforts.items()}


def test_a_gap_goes_to_the_kernels_behind_its_site_and_only_replaces_ready(audit_marked):
    audit = audit_marked(SOURCE)
    assert verdicts(audit) == {
        "caller": ("unknown", [1]),
        "faulty": ("mechanical", [1]),
        "only_faulty": ("mechanical", []),
        "launched": ("unknown", [6]),
        "guarded": ("ready", []),
    }
    assert audit.effort["gfx942"].tiers == {"ready": 1, "unknown": 2, "mechanical": 2, "rework": 0, "rewrite": 0}


def test_kernels_and_targets_can_be_given(audit_marked):
    def options(context):
        return {"kernels": context.program.kernels[:1], "targets": context.targets[1:]}

    audit = audit_marked(SOURCE, ("gfx942", "gfx950"), options)
    assert not any(lines for _, lines in verdicts(audit).values())
    assert {name: lines for name, (_, lines) in verdicts(audit, "gfx950").items() if lines} == {"caller": [1, 6, 10]}


def test_a_site_outside_any_function_stands_for_its_file(audit_marked):
    files = {
        "a.cuh": "int x = MARK;\n__device__ int one() { return 1; }\n",
        "a.cu": '#include "a.cuh"\n__global__ void uses(int* p) { *p = one(); }\n__global__ void other() {}\n',
    }
    assert verdicts(audit_marked(files)) == {"uses": ("unknown", [1]), "other": ("ready", [])}


def test_the_plan_never_counts_a_kernel_with_a_gap_as_ready(audit_marked):
    plan = audit_marked(SOURCE).effort["gfx942"].plan
    assert [kernel for step in plan for kernel in step.frees] == ["a.cu::only_faulty"]
    assert [kernel for step in plan for kernel in step.leaves_unknown] == ["a.cu::faulty"]
    assert plan[-1].kernels_ready == 2
