"""Kernels, launches, and the kernels that a finding reaches."""

import pytest

from support import audit_sources, findings

ASM = 'asm("mov.u32 %0, %%laneid;" : "=r"(x));'
FAULTY = f"__device__ int lane() {{ int x; {ASM} return x; }}\n"
OTHER = "__global__ void other(int* p) { *p = 1; }\n"

WAYS = {
    "macro": "#define LANE lane()\n__global__ void k(int* p) { *p = LANE; }",
    "template": "template <class T> __device__ T get() { return lane(); }\n"
    "__global__ void k(int* p) { *p = get<int>(); }",
    "method": "struct S { __device__ int get() { return lane(); } };\n__global__ void k(int* p) { S s; *p = s.get(); }",
    "dependent method": "struct S { template <int N> __device__ int get() { return lane(); } };\n"
    "template <class T> __global__ void k(int* p, T s) { *p = s.template get<1>(); }",
    "space before the bracket": "struct S { __device__ int by_template() { return lane(); } };\n"
    "template <class T> __global__ void k(int* p, T s) { *p = s.by_template ( ); }",
    "constructor": "struct S { int x; __device__ S() : x(lane()) {} };\n__global__ void k(int* p) { S s; *p = s.x; }",
    "lambda": "__global__ void k(int* p) { auto get = [] { return lane(); }; *p = get(); }",
    "recursion": "__device__ int down(int n) { return n ? down(n - 1) : lane(); }\n"
    "__global__ void k(int* p) { *p = down(3); }",
    "functor from the launcher": "struct F { __device__ int operator()() const { return lane(); } };\n"
    "template <class Op> __global__ void k(int* p, Op op) { *p = op(); }\nvoid run(int* p) { k<<<1, 64>>>(p, F{}); }",
    "template argument": "template <int (*F)()> __global__ void k(int* p) { *p = F(); }\n"
    "void run(int* p) { k<lane><<<1, 64>>>(p); }",
    "attribute macro": '#define KERNEL extern "C" __global__\nKERNEL void k(int* p) { *p = lane(); }',
    "generated kernel": "#define MAKE(name) __global__ void name(int* p) { *p = lane(); }\nMAKE(k)",
}
LAUNCHES = {
    "chevrons": "k<int><<<1, 64>>>(p);",
    "spaced chevrons": "k<int> << <1, 64>> >(p);",
    "pointer": "auto f = &k<int>; f<<<1, 64>>>(p);",
    "macro": "LAUNCH(int);",
    "runtime": "void* args[] = {&p}; cudaLaunchKernel((void*)k<int>, 1, 64, args, 0, 0);",
    "extended": "cudaLaunchConfig_t c{}; cudaLaunchKernelEx(&c, k<int>, p);",
    "cooperative": "void* args[] = {&p}; cudaLaunchCooperativeKernel((void*)k<int>, 1, 64, args);",
}


def reached(files):
    [finding] = findings(audit_sources(files), "ptx")
    return finding


@pytest.mark.parametrize("way", WAYS)
def test_a_fault_reaches_the_kernel_that_uses_it_and_no_other(way):
    finding = reached(f"{FAULTY}{OTHER}{WAYS[way]}\n")
    assert finding.kernels == ["a.cu::k"]
    assert (finding.call_path[0].name, finding.call_path[-1].name) == ("k", "lane")


@pytest.mark.parametrize("style", LAUNCHES)
def test_a_launch_is_tied_to_its_kernel(style):
    head = "template <class T> __global__ void k(T* p) { *p = 0; }\n"
    head += "#define LAUNCH(T) k<T><<<1, 64>>>(p)\n" if style == "macro" else ""
    [kernel] = audit_sources(f"{head}void run(int* p) {{ {LAUNCHES[style]} }}\n").kernels
    assert {launch.function for launch in kernel.launches} & {"a.cu::run", "a.cu::LAUNCH"}


def test_static_namesakes_stay_apart():
    kernel = "__global__ void k(int* p) { *p = lane(); }\n"
    files = {"a.cu": f"static {FAULTY}{kernel}", "b.cu": f"static __device__ int lane() {{ return 0; }}\n{kernel}"}
    assert reached(files).kernels == ["a.cu::k"]


def test_overloads_are_told_apart_by_their_arguments():
    source = FAULTY + "__device__ int lane(int n) { return n; }\n"
    source += "__global__ void k(int* p) { *p = lane(); }\n__global__ void j(int* p) { *p = lane(1); }\n"
    assert reached(source).kernels == ["a.cu::k"]


def test_a_call_crosses_files_through_a_prototype():
    files = {"a.cu": '#include "l.h"\n__global__ void k(int* p) { *p = lane(); }\n', "l.h": "__device__ int lane();\n"}
    assert reached(files | {"l.cu": FAULTY}).kernels == ["a.cu::k"]


def test_another_files_shim_for_an_intrinsic_is_not_called():
    shim = f"__device__ void __syncwarp() {{ int x; {ASM} }}\n"
    files = {"shim.h": shim, "b.cu": '#include "shim.h"\n', "a.cu": "__global__ void k() { __syncwarp(); }\n"}
    [finding] = audit_sources(files).findings
    assert finding.kernels == []


def test_a_variable_of_another_program_launches_no_kernel_of_its_name():
    files = {"one/a.cu": "__global__ void k() {}\n", "two/b.cu": "void f() { int i, j, k; k = i + j; }\n"}
    assert [kernel.launches for kernel in audit_sources(files).kernels] == [[]]


def test_a_launch_finds_its_kernel_without_a_prototype():
    files = {"a.cu": "__global__ void k() {}\n", "b.cu": "void f() { k<<<1, 64>>>(); }\n"}
    [kernel] = audit_sources(files).kernels
    assert [launch.function for launch in kernel.launches] == ["b.cu::f"]


def test_a_plain_call_does_not_mean_the_method_of_an_unseen_class():
    header = f"struct Vector {{ __device__ int min(int a, int b) {{ int x; {ASM} return x; }} }};\n"
    caller = "namespace app { __global__ void k(int* p) { *p = min(p[0], p[1]); } }\n"
    [finding] = audit_sources({"v.cuh": header, "b.cu": '#include "v.cuh"\n', "a.cu": caller}).findings
    assert finding.kernels == []
