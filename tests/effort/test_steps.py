"""The plan: what a step holds, what it is called, and that it keeps its id."""

import pytest

import wavescope
from support import ROOT, audit_sources

LOAD = 'asm("unheard.of.u32 %0;" : "=r"(x));'  # `wavescope fix` leaves it
MATRIX = 'asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0}, {%0}, {%0}, {%0};" : "+r"(x));'
MASK = "x += __shfl_xor_sync(0xffffffff, x, 1);"


def kernel(name, *statements):
    body = "".join(f"  {each}\n" for each in statements)
    return f"__global__ void {name}(int* p) {{\n  int x = *p;\n{body}  *p = x;\n}}\n"


def long_kernel(name, lines):
    return kernel(name, MATRIX, *["x = x * 3 + p[x];"] * lines)


def plan_of(files):
    return audit_sources(files).effort["gfx942"].plan


@pytest.fixture(scope="module")
def sample():
    return wavescope.audit(ROOT / "samples/tinyllm", jobs=1)


def test_the_plan_starts_with_the_automatic_fix_and_then_sets_up_the_build(sample):
    for effort in sample.effort.values():
        assert [step.kind for step in effort.plan[:4]] == ["fix", "setup", "setup", "edit"]
        assert effort.after_fix.lines == pytest.approx(effort.required.lines - effort.plan[0].effort.lines, abs=0.02)
        assert all(step.detail for step in effort.plan[:3])


def test_the_steps_add_up_and_hold_every_kernels_work(sample):
    for target, effort in sample.effort.items():
        assert sum(step.effort.lines for step in effort.plan) == pytest.approx(effort.total.lines, abs=0.02)
        assert sum(effort.required_by_kind.values()) == pytest.approx(effort.required.lines, abs=0.02)
        assert len({step.id for step in effort.plan}) == len(effort.plan)
        for each in sample.kernels:
            steps = [step for step in effort.plan if each.id in step.kernels]
            items = each.targets[target].breakdown
            assert bool(steps) == bool(items)
            assert {item.path for item in items} <= {path for step in steps for path in step.paths}
            assert all(item.line and item.reason for item in items)


def test_a_kernel_is_free_only_after_its_last_step_and_earlier_steps_name_that_one():
    files = {
        "common/load.cuh": f"__device__ int load(int x) {{\n  {LOAD}\n  return x;\n}}\n",
        "a.cu": '#include "common/load.cuh"\n'
        + kernel("first", "x = load(x);")
        + kernel("second", "x = load(x);")
        + kernel("third", "x = load(x);")
        + kernel("both", "x = load(x);", MATRIX),
    }
    shared, rewrite = plan_of(files)
    assert (shared.paths, rewrite.paths) == (["common/load.cuh"], ["a.cu"])
    assert (shared.frees, rewrite.frees) == (["a.cu::first", "a.cu::second", "a.cu::third"], ["a.cu::both"])
    assert (shared.waits_for, rewrite.waits_for) == ([rewrite.id], [])
    assert "`load` in `common/load.cuh`" in shared.title
    assert "rewrite `both` in `a.cu`" in rewrite.title


def test_a_step_keeps_its_id_while_other_work_is_done_or_added():
    files = {"a/one.cu": long_kernel("one", 60), "a/two.cu": long_kernel("two", 60), "b/three.cu": kernel("k", LOAD)}
    later = files | {
        "a/one.cu": kernel("one"),
        "a/two.cu": "// moved down\n\n" + long_kernel("two", 70),
        "a/new.cu": long_kernel("added", 90),
    }
    before, after = ({step.paths[0]: step.id for step in plan_of(each)} for each in (files, later))
    assert [after[path] for path in ("a/two.cu", "b/three.cu")] == [before["a/two.cu"], before["b/three.cu"]]
    assert after["a/new.cu"] not in before.values()


def test_the_same_work_has_one_id_on_every_gpu():
    effort = audit_sources(long_kernel("k", 60), targets=("gfx942", "gfx1250"), rocm=None).effort
    assert [step.id for step in effort["gfx942"].plan] == [step.id for step in effort["gfx1250"].plan]


def test_a_large_file_is_cut_into_steps_for_one_person_each():
    plan = plan_of("".join(long_kernel(f"k{number}", 50) for number in range(20)) + long_kernel("large", 500))
    largest = max(plan, key=lambda step: step.effort.lines)
    assert largest.kernels == ["a.cu::large"]
    assert all(step.effort.lines <= 300 for step in plan if step is not largest)
    assert len({step.title for step in plan}) == len(plan) > 3


def test_small_edits_come_after_the_work_that_matters():
    files = {f"small{number}/a.cu": kernel("k", LOAD) for number in range(3)} | {"z.cu": long_kernel("main", 100)}
    assert plan_of(files)[0].paths == ["z.cu"]


def test_a_line_that_also_needs_a_person_is_not_counted_as_fixed():
    effort = audit_sources(kernel("a", MASK) + kernel("b", f"{MASK} {LOAD}")).effort["gfx942"]
    assert effort.plan[0].kind == "fix"
    assert effort.plan[0].frees == ["a.cu::a"]
    assert effort.after_fix.lines > 0


def test_a_function_that_is_redesigned_for_its_callee_says_so():
    source = f"__device__ int product(int x) {{\n  {MATRIX}\n  return x;\n}}\n" + kernel("k", "x = product(x);")
    body, helper = audit_sources(source).kernels[0].targets["gfx942"].breakdown
    assert (body.path, body.line, helper.name) == ("a.cu", 5, "product")
    assert "what it calls" in body.reason and "Inline PTX" in body.reason
