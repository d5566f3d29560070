"""`--entry`, hidden work and the other routes."""

import pytest

import wavescope
from support import ROOT, audit_sources

SOURCE = """
__device__ int lane() { int x; asm("mov.u32 %0, %%laneid;" : "=r"(x)); return x; }
__device__ int dot(int x) { return __dp4a(x, x, 0); }
__global__ void first(int* p) { *p = lane(); }
__global__ void second(int* p) { *p = lane() + 1; }
__global__ void both(int* p) { *p = dot(lane()); }
__global__ void plain(int* p) { *p = 0; }
void run_first(int* p) { first<<<1, 64>>>(p); }
void run_both(int* p) { both<<<1, 64>>>(p); }
TORCH_LIBRARY(ops, m) { m.def("scale", &run_first); }
PYBIND11_MODULE(ext, m) { m.def("project", &run_both); }
"""


@pytest.mark.parametrize(
    ("entry", "kernels"),
    [("run_first", ["first"]), ("second", ["second"]), ("scale", ["first"]), ("project", ["both"])],
)
def test_an_entry_keeps_only_what_it_reaches(entry, kernels):
    audit = audit_sources(SOURCE, entries=[entry])
    assert [kernel.name for kernel in audit.kernels] == kernels
    assert any("__dp4a" in finding.message for finding in audit.findings) == (kernels == ["both"])


def test_an_unknown_entry_suggests_near_names():
    with pytest.raises(wavescope.WavescopeError, match="run_first"):
        audit_sources(SOURCE, entries=["run_frist"])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('jit->run(compile("auto kernel = &first<128>;"));', "names the kernel `first` in a string"),
        ('load(module, "first");', "names the kernel `first` in a string"),
        ('compile(head + "__global__ void " + name);', "holds a kernel in a string"),
        ("cuLaunchKernel(handle, 1, 1, 1, 64, 1, 1, 0, 0, arguments, 0);", "calls `cuLaunchKernel`"),
        ("elsewhere<<<1, 64>>>(p);", "launches a kernel that was not found"),
        ("declared(p);", "calls `declared`, which is not in this tree"),
    ],
)
def test_an_entry_whose_launches_cannot_be_tied_to_kernels_says_so(body, cause):
    source = f"void declared(int*); void inner(int* p) {{ {body} }} void op(int* p) {{ inner(p); }}{SOURCE}"
    with pytest.raises(wavescope.WavescopeError, match=f"'op' cannot be tied to kernels .a.cu:1 {cause}"):
        audit_sources(source, entries=["op"])
    assert [kernel.name for kernel in audit_sources(source, entries=["op", "first"]).kernels] == ["first"]


def test_an_entry_reaches_the_kernel_in_its_string():
    source = 'void op() { compile("__global__ void made(int* p) { p[0] = 1; }"); }' + SOURCE
    assert [kernel.name for kernel in audit_sources(source, entries=["op"]).kernels] == ["made"]


def test_an_entry_with_some_untied_launches_or_with_none_at_all_is_warned_of():
    source = SOURCE + 'void some(int* p) { run_first(p); load("both"); }\nvoid none() { puts("first failed"); }\n'
    (warning,) = audit_sources(source, entries=["some"]).warnings
    assert "`both` in a string), so kernels may be missing" in warning
    assert audit_sources(source, entries=["none"]).warnings[0].startswith("no kernel is launched from 'none'")
    assert audit_sources(source, entries=["run_first"]).warnings == []


def test_a_kernel_that_a_guard_empties_is_not_ready():
    source = '__global__ void k(int* p) {\n#ifndef USE_ROCM\nasm("mov.u32 %0, %%laneid;" : "=r"(*p));\n#endif\n}\n'
    effort = audit_sources(source).kernels[0].targets["gfx942"]
    assert effort.tier != "ready" and effort.standalone_lines > 0


def test_a_kernel_with_a_fallback_is_ready():
    source = '__global__ void k(int* p) {\n#ifndef USE_ROCM\nasm("mov.u32 %0, %%laneid;" : "=r"(*p));\n#else\n'
    assert audit_sources(source + "*p = __lane_id();\n#endif\n}\n").kernels[0].targets["gfx942"].tier == "ready"


def test_every_route_judges_every_kernel():
    audit = wavescope.audit(ROOT / "samples/tinyllm")
    assert len(audit.routes) == 3
    for route in audit.routes:
        judged = route.kernels_carried + route.kernels_blocked + route.kernels_unknown
        assert sorted(judged) == sorted(kernel.id for kernel in audit.kernels)
        assert route.source and route.version


def test_a_macro_that_shares_a_stubs_name_is_no_stub():
    files = {
        "a.cu": '#include "macro.h"\n#include "stub.h"\n__global__ void k(int* p) { put(p); }\n',
        "macro.h": "#ifdef OTHER_WAY\n#define put(p) *p = 2\n#endif\n",
        "stub.h": "__device__ void put(int* p) {\n#ifndef USE_ROCM\n  *p = 1;\n#endif\n}\n",
    }
    [kernel] = audit_sources(files).kernels
    assert "`put`" not in kernel.targets["gfx942"].note


@pytest.mark.parametrize(
    "launcher",
    [
        "void run(cudaLaunchConfig_t* c, int* p) { cudaLaunchKernelEx(c, extended, p); }",
        "template <class K> void start(cudaLaunchConfig_t* c, K k, int* p) { cudaLaunchKernelEx(c, k, p); }\n"
        "void run(cudaLaunchConfig_t* c, int* p) { start(c, extended, p); }",
    ],
)
def test_a_route_that_lacks_a_launch_call_does_not_carry_its_kernels(launcher):
    kernels = "__global__ void extended(int* p) { *p = 1; }\n__global__ void plain(int* p) { *p = 2; }\n"
    audit = audit_sources(kernels + launcher + "\nvoid other(int* p) { plain<<<1, 64>>>(p); }\n")
    [scale] = [route for route in audit.routes if route.id == "scale"]
    assert (scale.kernels_blocked, scale.kernels_carried) == (["a.cu::extended"], ["a.cu::plain"])


def test_a_kernel_waits_for_a_type_that_its_launcher_names_by_an_alias():
    source = """#include <cutlass/gemm/gemm.h>
template <class Shape> __global__ void tiled(int* p) { *p = Shape::kM; }
__global__ void plain(int* p) { *p = 0; }
void run(int* p) {
  typedef cutlass::gemm::GemmShape<8, 8, 8> Inner;
  using Outer = Inner;
  tiled<Outer><<<1, 64>>>(p);
  plain<<<1, 64>>>(p);
}
"""
    tiers = {kernel.name: kernel.targets["gfx942"].tier for kernel in audit_sources(source).kernels}
    assert tiers == {"tiled": "rewrite", "plain": "ready"}


@pytest.mark.parametrize("refusal", ["assert(0);", "give_up();"])
def test_a_kernel_whose_helper_only_refuses_on_amd_has_its_hidden_work_counted(refusal):
    source = f"""__device__ void give_up() {{ __trap(); }}
__device__ void product(int* p) {{
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {{%0}}, {{%0}}, {{%0}}, {{%0}};" : "+r"(*p));
#else
  {refusal}
#endif
}}
__global__ void k(int* p) {{ product(p); p[1] = 2; }}
"""
    assert audit_sources(source).kernels[0].targets["gfx942"].tier == "rewrite"
