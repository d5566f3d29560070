"""What NVIDIA's build runs, and a guard turns into a trap or nothing on AMD."""

import pytest

from support import audit_sources, findings

EMPTIED, TRAP = "arch/code-compiled-out", "arch/unsupported-branch"
LANE = 'asm("mov.u32 %0, %%laneid;" : "=r"(r));'
MMA = 'asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1},{%2},{%2},{%0,%1};" : "+r"(r), "+r"(n) : "r"(n));'


def calling(body, before="", call="x[threadIdx.x] = f(x[0]);"):
    return f"{before}\n__device__ int f(int n) {{\n{body}\n}}\n__global__ void k(int* x) {{ x[1] = 2; {call} }}\n"


def verdict(source):
    audit = audit_sources(source)
    faults = [each for each in findings(audit, "arch") if each.confidence != "low" and each.impact != "performance"]
    return [each.rule for each in faults], audit.kernels[0].targets["gfx942"].tier


@pytest.mark.parametrize("guard", ["#ifndef __HIP_PLATFORM_AMD__", "#if !defined(USE_ROCM)", "#if CUDA_VERSION > 9000"])
@pytest.mark.parametrize("declaration", ["int r;", "int r = 0;"])
@pytest.mark.parametrize("otherwise", ["", "#else\n(void)n;\n"])
def test_an_asm_that_is_guarded_out_leaves_its_result_unset(guard, declaration, otherwise):
    source = calling(f"{declaration}\n{guard}\n{LANE}\n{otherwise}#endif\nreturn r + n;")
    assert verdict(source) == ([EMPTIED], "mechanical")


@pytest.mark.parametrize(
    ("before", "guard"),
    [
        ("", "#ifndef USE_ROCM"),
        ("#ifndef __HIPCC__\n#if __CUDA_ARCH__ >= 800\n#define MMA\n#endif\n#endif", "#ifdef MMA"),
        ("#if CUDA_VERSION >= 11000\n#ifndef NO_MMA\n#define MMA\n#endif\n#endif", "#ifdef MMA"),
        (
            "#if CUDA_VERSION >= 11000\n#define M0\n#endif\n"
            + "".join(f"#ifdef M{n}\n#define M{n + 1}\n#endif\n" for n in range(8)),
            "#ifdef M8",
        ),
    ],
    ids=["named", "nested in a named one", "nested", "chain"],
)
@pytest.mark.parametrize("refusal", ["assert(false);", "FAIL();", "(void)n;\n" * 400 + "FAIL();"], ids=len)
def test_a_trap_in_place_of_tensor_cores_is_a_rewrite(before, guard, refusal):
    body = f"int r = 0;\n{guard}\n{MMA}\n#else\n{refusal}\n#endif\nreturn r;"
    assert verdict(calling(body, f"#define FAIL() __builtin_trap()\n{before}")) == ([TRAP], "rewrite")


def test_a_kernel_that_is_emptied():
    source = "__global__ void k(int* x) {\n#ifndef USE_ROCM\nx[threadIdx.x] *= 2;\n#endif\n}"
    assert verdict(source) == ([EMPTIED], "mechanical")


def test_a_store_that_is_dropped():
    source = "__global__ void k(int* x) {\nx[0] = 1;\n#ifndef USE_ROCM\natomicAdd(x + 1, x[2]);\n#endif\n}"
    assert verdict(source) == ([EMPTIED], "mechanical")


@pytest.mark.parametrize(
    "body",
    [
        f"int r;\n#ifndef USE_ROCM\n{LANE}\n#else\nr = __lane_id();\n#endif\nreturn r;",
        f"int r;\n#ifdef USE_ROCM\nr = __lane_id();\n#endif\n#ifndef USE_ROCM\n{LANE}\n#endif\nreturn r;",
        f"int r = threadIdx.x % warpSize;\n#ifndef USE_ROCM\n{LANE}\n#endif\nreturn r;",
        f"#ifndef USE_ROCM\nif (n) {{ int r; {LANE} return r; }}\n#endif\nreturn __lane_id();",
        '#ifndef USE_ROCM\nasm volatile("prefetch.global.L2 [%0];" :: "l"(n));\n#endif\nreturn n + 1;',
    ],
    ids=["else", "apart", "default", "fast path", "hint"],
)
def test_a_fallback_is_a_fix(body):
    assert verdict(calling(body)) == ([], "ready")


def test_a_trap_that_the_amd_build_does_not_come_to_is_no_finding():
    body = f"int r;\n#ifndef USE_ROCM\n{LANE}\n#else\nassert(0);\n#endif\nreturn r;"
    assert verdict(calling(body, call="\n#ifndef USE_ROCM\n*x = f(1);\n#else\n*x = 1;\n#endif\n"))[0] == []
    assert verdict(calling(body, call="if constexpr (kHasPtx) *x = f(1);"))[0] == []
    launcher = (
        "void run(int* x) {\nbool can = false;\n#ifndef USE_ROCM\ncan = true;\n#endif\nif (can) k<<<1, 64>>>(x);\n}"
    )
    assert verdict(calling(body) + launcher)[0] == []


@pytest.mark.parametrize("call", ["m.first()", "other.first()", "CALL(m)"])
def test_a_host_library_in_a_class_costs_its_kernels_nothing(call):
    source = f"""
        #include <cudss.h>
        #define CALL(m) m.release()
        struct Matrix {{
          cudssMatrix_t handle;
          __host__ __device__ float first() const {{ return 0; }}
          float release() {{ return cudssMatrixDestroy(handle); }}
        }};
        template <class Other> __global__ void k(Matrix m, Other other, float* x) {{ *x = {call}; }}"""
    assert audit_sources(source).kernels[0].targets["gfx942"].tier == "ready"


@pytest.mark.parametrize(
    ("amd", "nvidia"), [("__builtin_trap();", "trap;"), ("__builtin_debugtrap();", "brkpt;"), ("{}", ".pragma")]
)
def test_both_vendors_arms_do_the_same(amd, nvidia):
    arms = f'#ifdef __HIP__\n{amd}\n#else\nasm("{nvidia}");\n#endif\n'
    assert not findings(audit_sources(f"__global__ void k(int* p) {{\nif (*p)\n{arms}*p = 1;\n}}"), "arch/")
