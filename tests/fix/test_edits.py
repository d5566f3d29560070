"""The edits that follow from one finding, the header, and where it is included."""

import pytest

from tests.fix import proving
from tests.fix.proving import HEADER, changed, fixed, repair_of
from tests.fix.test_warps import OTHER, reasons

DOT = "__global__ void k(int* x) { *x = __dp4a(x[0], x[1], 0); }\n"
BOTH = "__host__ __device__ void add(int* p) {{\n{test}\n  atomicAdd(p, 1);\n#else\n  *p += 1;\n#endif\n}}\n"
CALLS_BOTH = "__global__ void k(int* p) { add(p); }\n"
# What clang refuses, and the same once it is mended.
DIALECT = {
    "register": (
        "__global__ void a(int* x) { register int i = *x; for (register  int j = 0; j < i; ++j) ++*x; }",
        "{ int i = *x; for (int j",
    ),
    "brackets": ("__global__ void b(int) {}\nvoid launch() { b << <1, 64 >> >(0); }", "b <<<1, 64 >>>(0)"),
    "template": (
        "template <int N> struct Q { template <int M> __device__ int get(int) { return M; } };\n"
        "template <int N> __global__ void c(int* p) { Q<N> q; *p = q.get<2>(1); }\n"
        "template __global__ void c<1>(int*);",
        "q.template get<2>(1)",
    ),
    "attribute": ("struct P { int n; };\n__global__ void d(const __grid_constant__ P p, int* x) { *x = p.n; }", HEADER),
    "narrowing": (
        "struct W { int a, b; };\n__global__ void e(W* w, unsigned n) { W v = {n, n + 1}; *w = v; }",
        "{static_cast<int>(n), static_cast<int>(n + 1)}",
    ),
    "operators": (
        "inline __host__ __device__ float2 operator*(float2 a, float2 b)\n"
        "{ return make_float2(a.x * b.x, a.y * b.y); }\n"
        "__global__ void f(float2* x) { x[0] = x[1] * x[2]; }",
        "#ifndef __HIP__\ninline __host__ __device__ float2 operator*",
    ),
    "duplicate": (
        "__device__ float atomicMax(float* p, float v)\n"
        "{ return __int_as_float(atomicMax((int*)p, __float_as_int(v))); }\n"
        "__global__ void g(float* x) { atomicMax(x, 1.0f); }",
        "#ifndef __HIP__\n__device__ float atomicMax",
    ),
    "own lane mask": (
        "__device__ inline unsigned __lanemask_lt()\n"
        '{ unsigned m; asm("mov.u32 %0, %%lanemask_lt;" : "=r"(m)); return m; }\n'
        "__global__ void h(unsigned* x) { *x = __lanemask_lt(); }",
        "*x = own_lanemask_lt();",
    ),
    "vector": (
        "__global__ void i(float4* x) { float4 v = {1, 2}; float4 z = {0}; x[0] = v; x[1] = z; }",
        "{1, 2, 0, 0}; float4 z = {};",
    ),
    "minimum": (
        "__global__ void j(int* x, int n) { x[min(threadIdx.x, n)] = 0; }",
        "min(static_cast<unsigned int>(threadIdx.x), static_cast<unsigned int>(n))",
    ),
    "array": (
        "int l(int n) {\n  int counts[n] = {0};\n  return counts[0];\n}",
        "counts[n];\n  __builtin_memset(counts, 0,",
    ),
    "spaces": (
        "__device__ int m(int);\n__host__ __device__ int m(int v) { return v; }\n"
        "__global__ void n(int* x) { *x = m(*x); }",
        "__host__ __device__ int m(int);",
    ),
    "lost attribute": (
        "#ifdef __CUDA_ARCH__\n#define HD __host__ __device__\n#else\n#define HD\n#endif\n"
        "HD int o(int v) { return v; }\n__global__ void p(int* x) { *x = o(*x); }",
        "#if defined(__CUDA_ARCH__) || defined(__HIP__)\n#define HD __host__",
    ),
    "header": (
        "#include <device_launch_parameters.h>",
        "#ifndef __HIP__\n#include <device_launch_parameters.h>\n#endif",
    ),
    "unroll": ("__global__ void r(int* x) {\n  #pragma unroll\n  *x = 1;\n}", "r(int* x) {\n  *x = 1;"),
    "tag": ("__global__ void s(struct float3* x, struct int2 y) { x->x = y.x; }", "s(float3* x, int2 y)"),
    "case": (
        "__global__ void t(int* x) {\n  switch (*x) {\n  case 0:\n    int n = x[1];\n    *x = n;  // why\n"
        "  default: *x += 1;\n  }\n}",
        "  case 0: {\n    int n = x[1];\n    *x = n;  // why\n  }\n  default:",
    ),
    "mapped memory": ("void u(int* h) { int* d; cudaHostGetDevicePointer(&d, h, 0); }", "reinterpret_cast<void**>(&d)"),
    "short forms": (
        "void v(cudaEvent_t* e, cudaGraphExec_t* x, cudaGraph_t g) {\n"
        "  cudaEventCreate(e, 2);\n  cudaGraphInstantiate(x, g);\n}",
        "cudaEventCreateWithFlags(e, 2);\n  cudaGraphInstantiateWithFlags(x, g, 0);",
    ),
    "kernel as an argument": (
        "template <class T, int N> __global__ void tile(T* p) { *p = N; }\n"
        "void w() { cudaFuncSetCacheConfig(tile<int, 4>, cudaFuncCachePreferL1); }",
        "cudaFuncSetCacheConfig((const void*)tile<int, 4>, cudaFuncCachePreferL1)",
    ),
    "kernel as a later argument": (
        "__global__ void plain() {}\nvoid x(cudaFuncAttributes* a) { cudaFuncGetAttributes(a, plain); }",
        "cudaFuncGetAttributes(a, reinterpret_cast<const void*>(plain))",
    ),
    "host mathematics": ("float q(float v) { return rsqrtf(v); }", HEADER),
}


@pytest.fixture(scope="module")
def dialect():
    source = "#include <cuda_runtime.h>\n" + "\n".join(code for code, _ in DIALECT.values()) + "\n"
    return source, repair_of(source)


@pytest.mark.parametrize("kind", DIALECT)
def test_what_only_nvcc_takes_is_mended(dialect, kind):
    assert DIALECT[kind][1] in changed(dialect[1])["a.cu"]


def test_clang_takes_it_then_and_nvcc_makes_the_same_of_it(dialect, toolchains):
    source, result = dialect
    assert reasons(result) == set()
    assert proving.amd_errors(proving.as_one_file(result), ["gfx942", "host"]) == []
    assert proving.ptx(proving.as_one_file(result)) == proving.ptx(source)


@pytest.mark.parametrize(
    ("test", "widened"),
    [
        ("#ifdef __CUDA_ARCH__  // device", "#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)  // device"),
        ("# if __CUDA_ARCH__ > 0", "# if __CUDA_ARCH__ > 0 || defined(__HIP_DEVICE_COMPILE__)"),
        (
            "#if defined __CUDA_ARCH__ && !SERIAL",
            "#if (defined __CUDA_ARCH__ || defined(__HIP_DEVICE_COMPILE__)) && !SERIAL",
        ),
    ],
)
def test_a_test_for_device_code_holds_on_amd_too(test, widened):
    assert fixed(BOTH.format(test=test) + CALLS_BOTH) == BOTH.format(test=widened) + CALLS_BOTH


def test_what_the_opened_branch_needs_is_opened_with_it():
    table = "#ifdef __CUDA_ARCH__\n__device__ int step = 1;\n#endif\n#ifdef __CUDA_ARCH__\n#define UNUSED\n#endif\n"
    test = "#ifdef __CUDA_ARCH__\n  const int n = step;\n#endif\n#ifdef __CUDA_ARCH__"
    after = fixed(table + BOTH.format(test=test).replace("(p, 1)", "(p, n)") + CALLS_BOTH)
    assert after.count("__HIP_DEVICE_COMPILE__") == 3 and "#ifdef __CUDA_ARCH__\n#define UNUSED" in after


def test_a_test_for_a_generation_is_left():
    result = repair_of(BOTH.format(test="#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 600") + CALLS_BOTH)
    assert not result.changes
    assert reasons(result) == {"which NVIDIA generation an AMD GPU stands for takes judgement"}


def test_what_an_opened_branch_holds_is_mended_in_the_same_run():
    source = BOTH.format(test="#ifdef __CUDA_ARCH__").replace("(p, 1)", "(p, __dp4a(__any_sync(~0u, *p), 1, 0))")
    result = repair_of(source + CALLS_BOTH)
    assert "warp32_any" in changed(result)["a.cu"] and "__dp4a" in changed(result)[HEADER]
    assert reasons(result) == set()


def test_a_fix_that_would_add_a_finding_is_withheld_and_named():
    helper = "__device__ int wait(int* p) { return __cvta_generic_to_shared(p); }\n"
    source = BOTH.format(test="#ifdef __CUDA_ARCH__").replace("(p, 1)", "(p, __cvta_generic_to_shared(p))")
    result = repair_of(helper + source + CALLS_BOTH + OTHER)
    assert source in changed(result)["a.cu"] and "warp32_ballot" in changed(result)["a.cu"]
    assert [(each.path, each.line) for each in result.withheld] == [("a.cu", 3)]
    assert "arch/missing-intrinsic" in result.withheld[0].reason


def test_a_fix_that_would_add_a_syntax_error_is_withheld(monkeypatch):
    from wavescope.fixes import local
    from wavescope.fixes.fix import Replacement

    def broken(request, finding):
        return [Replacement.of(site, "= +") for site in request.sites(finding)]

    monkeypatch.setitem(local._MENDERS, "arch/register-keyword", broken)
    result = repair_of(DIALECT["register"][0])
    assert not result.changes
    assert [each.reason for each in result.withheld] == ["it would add a syntax error to a"]


@pytest.mark.parametrize(
    ("asm", "reason"),
    [
        ('asm("mov.u32 %0, %%smid;" : "=r"(*x));', "`%smid` has no plain equivalent"),
        ('asm("ld.shared.u32 %0, [%1];" : "=r"(*x) : "r"(*x));', "`ld.shared.u32` has no plain equivalent"),
        ('asm("bar.sync 1;");', "a named barrier has no plain equivalent"),
        ('asm("addc.u32 %0, %0, 0;" : "+r"(*x));', "the carry flag passes from one function to another"),
    ],
)
def test_ptx_without_a_plain_equivalent_is_left_with_its_function(asm, reason):
    result = repair_of(f'__global__ void k(unsigned* x) {{\n  asm("not.b32 %0, %0;" : "+r"(*x));\n  {asm}\n}}')
    assert not result.changes and reasons(result) == {reason}


def test_ptx_keeps_the_layout_of_its_file():
    source = '__global__ void k(int* x) {\n\tif (*x) asm("not.b32 %0, %1;" : "=r"(x[1]) : "r"(\'a\')); // why\n}\n'
    assert fixed(source) == (
        "__global__ void k(int* x) {\n\tif (*x)\n#ifdef __HIP__\n\t\tx[1] = ~uint32_t('a');\n#else\n"
        '\t\tasm("not.b32 %0, %1;" : "=r"(x[1]) : "r"(\'a\')); // why\n#endif\n}\n'
    )


def test_the_release_decides_what_the_header_holds():
    source = """#include <cooperative_groups.h>
        #include <cooperative_groups/reduce.h>
        namespace cg = cooperative_groups;
        __global__ void k(int* x) {
          *x = cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), *x, cg::plus<int>());
        }"""
    assert "Value reduce(" in changed(repair_of(source, rocm="7.2"))[HEADER]
    assert "Value reduce(" not in changed(repair_of(source, rocm="7.14")).get(HEADER, "")


def test_the_header_gives_way_to_a_shim_of_the_projects(toolchains):
    shim = """#define predicate 7
        #include <cstdio>
        #ifdef __HIP__
        #define __trap() abort()
        __device__ inline int __dp4a(int a, int b, int c) { return c; }
        #endif
        __global__ void shimmed(int* x) { *x = __dp4a(*x, __any_sync(~0u, *x), 0); if (*x) __trap(); }"""
    result = repair_of({"a.cu": shim, "b.cu": DOT + "__global__ void stop() { __trap(); }"})
    assert "__dp4a" in changed(result)[HEADER]
    assert proving.amd_errors(proving.as_one_file(result), ["gfx942"]) == []


def test_a_name_of_the_projects_is_not_defined_again():
    result = repair_of("__device__ int warp32_ballot;\n" + OTHER)
    assert not result.changes
    assert reasons(result) == {"the header would define `warp32_ballot`, which is the project's own name"}


@pytest.mark.parametrize(
    ("top", "after"),
    [
        ("", "@\n\n"),
        ("// Copyright\n\n// About k.\n", "// Copyright\n\n@\n\n// About k.\n"),
        ("#pragma once\n", "#pragma once\n\n@\n"),
        (
            "#include <a.h>  // a\n#ifdef B\n#include <b.h>\n#endif\n",
            "#include <a.h>  // a\n@\n#ifdef B\n#include <b.h>\n#endif\n",
        ),
        ('extern "C" {\n#include <a.h>\n}\n', '@\n\nextern "C" {\n#include <a.h>\n}\n'),
    ],
)
def test_the_include_follows_the_files_own(top, after):
    assert fixed(top + DOT) == after.replace("@", f'#include "{HEADER}"') + DOT


def test_the_include_stays_inside_a_guard_and_outside_a_namespace():
    files = {"a.cu": '#include "k.cuh"\nnamespace n {\n#include "part.cuh"\n}\n', "part.cuh": OTHER}
    after = changed(repair_of(files | {"k.cuh": f"#ifndef K\n#define K\n{DOT}#endif\n"}))
    assert after["k.cuh"].startswith(f'#ifndef K\n#define K\n\n#include "{HEADER}"\n')
    assert HEADER not in after["part.cuh"] and f'"k.cuh"\n#include "{HEADER}"\nnamespace' in after["a.cu"]


def test_the_header_lies_with_installed_headers_and_spares_a_namesake():
    after = changed(repair_of({"include/p/k.cuh": DOT, "src/x/a.cu": OTHER, f"include/p/{HEADER}": "int own;\n"}))
    assert sorted(after) == ["include/p/gpu_portability2.h", "include/p/k.cuh", "src/x/a.cu"]
    assert '#include "../../include/p/gpu_portability2.h"' in after["src/x/a.cu"]


def test_a_second_run_changes_nothing_and_a_later_one_only_adds_to_the_header():
    tree = changed(repair_of({"a.cu": DOT + OTHER}))
    assert not repair_of(tree).changes
    tree[HEADER] = tree[HEADER].replace("__lane_id() & 32", "__lane_id() / 32 * 32") + "#define MINE 1"
    later = changed(repair_of(tree | {"sub/b.cu": DOT.replace("x[0]", "__all_sync(~0u, *x)")}))
    assert sorted(later) == [HEADER, "sub/b.cu"] and later[HEADER].startswith(tree[HEADER] + "\n")
    added = later[HEADER].removeprefix(tree[HEADER])
    assert "int warp32_all(" in added and "unsigned warp32_ballot(" not in added and "__dp4a" not in added


def test_cuda_in_a_python_string_is_left():
    script = f'import cupy\n\n\nkernel = cupy.RawKernel(r"""\nextern "C" {OTHER}{DOT}""", "other")\n'
    result = repair_of({"kernels.py": script, "a.cu": DOT})
    assert sorted(changed(result)) == ["a.cu", HEADER]
