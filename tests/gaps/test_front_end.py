"""The gaps that need no analysis: calls to code that is not there, and code that was not understood."""

import pytest

from support import audit_sources
from wavescope import limits


def gaps(files, **options):
    efforts = {kernel.name: kernel.targets["gfx942"] for kernel in audit_sources(files, **options).kernels}
    return {name: [(gap.kind, gap.path, gap.line) for gap in effort.gaps] for name, effort in efforts.items()}


def kernel(body, head=""):
    return f"{head}\n__global__ void k(float* p) {{\n  {body}\n}}\n"


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("", "*p = total(*p);"),
        ("", "total(p);"),
        ("", "if (*p > 0) total(p); else total(p + 1);"),
        ("", "*p = p[1] * total<float, 4>(*p);"),
        ("", "*p = *p > total(*p) ? 1 : 0;"),
        ("", "*p = theirs::total(*p);"),
        ("", "REDUCE(*p);"),
        ("", "*p = make_total(*p) ;"),
        ("extern __device__ float total(float);", "*p = total(*p);"),
        ("namespace ours { __device__ float total(float); }", "*p = ours::total(*p);"),
        ("using namespace std; using namespace cooperative_groups;", "*p = total(*p);"),
        ("struct S { float x; };", "S s; s.total = 1; *p = total(*p);"),
    ],
)
def test_a_call_to_code_that_is_nowhere_is_a_gap(head, body):
    assert gaps(kernel(body, head)) == {"k": [("unknown-call", "a.cu", 3)]}


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("", "auto twice = [](float x) { return 2 * x; }; *p = twice(*p);"),
        ("", "float a(1), b(2); *p = a + b;"),
        ("", "auto [f, g] = make_pair(p, p); *p = f(1);"),
        ("", "using Wide = double; *p = Wide(*p);"),
        ("", "*p = uintptr_t(p) + uint2(1).x + half(*p) + ilogbf(*p) + __expf(*p) + atomicAdd_block(p, 1);"),
        ("", "if (not(*p > 0) or (*p < 1)) p = new (p) float;"),
        ("", "__shared__ float s[4] __attribute__((aligned(16))); [[gnu::aligned(8)]] float t; *p = s[0];"),
        ("", "*p = std::lerp(*p, 1, 2) + c10::cuda::compat::ceil_div(1, 2) + at::native::anything(p);"),
        ("", "gpuAtomicAdd(p, WARP_SHFL(*p, 0)); CUDA_KERNEL_ASSERT(p); *p = curand_uniform(state);"),
        ("", "namespace groups = cooperative_groups; groups::anything(p);"),
        ("", "*p = object.method(1) + pointer->other(2);"),
        ("namespace groups = cooperative_groups;", "groups::anything(p);"),
        ("using namespace cooperative_groups;", "sync(this_thread_block());"),
        ("using namespace Eigen;", "*p = anything(p);"),
        ("using theirs::Scale; __device__ float (*table)(float);", "*p = table(*p);"),
        ('__device__ float rcp(float) __asm("llvm.amdgcn.rcp");', "*p = rcp(*p);"),
        ("template <class T, float (*ACT)(float), class Op>", "*p = ACT(T(1)) + Op()(1) + Op::apply(2);"),
        ("template <class T> struct Box : Base { __device__ Box() : Base(1), x(T(2)) {} };", "Box<int> box;"),
        ("#define LAMBDAS auto twice = [](float x) { return 2 * x; }", "LAMBDAS; *p = twice(*p);"),
        ("#define APPLY(op, x) op(x) + twice(x)", "auto twice = [](float x) { return x; }; *p = APPLY(sinf, *p);"),
        ("#define DEFINE(name) __device__ float name(float x) { return x; }\nDEFINE(same)", "*p = same(*p);"),
        ("", "*p = 1;\n#if 0\n  *p = total(*p);\n#endif"),
        ("", "\n#ifdef __HIP_PLATFORM_AMD__\n  *p = 1;\n#else\n  *p = total(*p);\n#endif"),
        ("void host() { total(1); }", "*p = 1;"),
    ],
)
def test_what_only_looks_like_one_is_not(head, body):
    assert gaps(kernel(body, head)) == {"k": []}


def test_a_function_in_another_file_or_a_macro_of_the_command_line_is_known():
    files = {"a.cu": kernel("*p = total(*p) + ACT(*p);"), "b.cu": "__device__ float total(float x) { return x; }"}
    assert gaps(files, defines=["ACT=sinf"]) == {"k": []}


def test_a_call_in_a_helper_or_a_macro_is_a_gap_of_the_kernels_that_reach_it():
    source = """#define STEP(x) step_on(x)
__device__ float helper(float x) { return total(x); }
__global__ void first(float* p) { *p = helper(*p); }
__global__ void second(float* p) { STEP(p); }
__global__ void third(float* p) { *p = 1; }
"""
    assert gaps(source) == {
        "first": [("unknown-call", "a.cu", 2)],
        "second": [("unknown-call", "a.cu", 1)],
        "third": [],
    }
    audit = audit_sources(source)
    assert audit.coverage.unresolved_calls == {"step_on": 1, "total": 1}
    assert all(route.kernels_carried == ["a.cu::third"] for route in audit.routes)


@pytest.mark.parametrize(
    "bounds", [{"MAX_FUNCTION_BYTES": 200}, {"MAX_TREE_BYTES": 300, "MAX_FUNCTION_BYTES_IN_HUGE_TREE": 200}]
)
def test_a_function_that_is_too_large_is_a_gap_of_its_own_kernels_only(monkeypatch, bounds):
    for name, value in bounds.items():
        monkeypatch.setattr(limits, name, value)
    source = f"__device__ void big(float* p) {{ {'*p += 1; ' * 30}}}\n{kernel('big(p);')}__global__ void small() {{}}\n"
    found = gaps(source)
    assert ("budget", "a.cu", 1) in found["k"]
    assert found["small"] == []
    assert "1 of 3 functions are over" in audit_sources(source).coverage.partial[0].reason


def test_a_file_that_was_not_understood_is_a_gap_of_the_kernels_that_reach_it():
    files = {
        "a.cuh": "__device__ float helper(float x) {\n  return x * @SCALE@;\n}\n",
        "a.cu": kernel("*p = helper(*p);", '#include "a.cuh"') + "__global__ void other() {}\n",
    }
    found = gaps(files)
    assert ("syntax", "a.cuh", 2) in found["k"]
    assert found["other"] == []
