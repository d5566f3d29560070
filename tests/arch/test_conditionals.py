import pytest

from support import audit_sources, findings, flagged_lines

EMPTIED, TRAP = "arch/code-compiled-out", "arch/unsupported-branch"
HOST_PATH, FALLBACK = "arch/host-path-on-device", "arch/generic-fallback"


def kernel(body, before=""):
    return f"{before}\n__global__ void k(float* x, int n) {{\n{body}\n}}\n"


def verdicts(files, **options):
    return [
        (each.rule, each.impact)
        for each in findings(audit_sources(files, **options), "arch")
        if each.confidence != "low"
    ]


@pytest.mark.parametrize(
    "body",
    [
        "#if __CUDA_ARCH__ >= 700\nx[0] = 1;\n#endif",
        "#if __CUDA_ARCH__ >= 1000\nx[0] = 1;\n#endif",
        "#ifdef __CUDA_ARCH__\nx[0] = 1;\n#endif",
        "#if CUDART_VERSION >= 11000\nx[0] = 1;\n#else\n(void)x;\n#endif",
        '#if __CUDA_ARCH__ >= 800\nx[0] = 1;\n#else\nprintf("needs sm_80; sorry");\n#endif',
        "#if __CUDA_ARCH__ < 800\nreturn;\n#else\nx[0] = 1;\n#endif",
        "#if __CUDA_ARCH__ < 800\nreturn;\n#endif\nx[0] = 1;",
        "int i = threadIdx.x;\nif (i >= n) return;\n#if __CUDA_ARCH__ >= 600\natomicAdd(x, x[i]);\n#endif",
        "x[1] = 2;\n#if __CUDA_ARCH__ >= 600\natomicAdd(x, x[1]);\n#endif",
        "#if __CUDA_ARCH__ >= 900\nx[0] = 2;\n#elif __CUDA_ARCH__ >= 700\nx[0] = 1;\n#endif",
        "#if __CUDACC_VER_MAJOR__ >= 11\nfor (int i = 0; i < n; ++i) { x[i] = 0; }\n#endif",
        "#ifdef __CUDA_ARCH__\n#if __CUDA_ARCH__ == 750\nx[0] = 1;\n#else\nassert(0);\n#endif\n#endif",
    ],
)
def test_dropped_work_is_a_wrong_result(body):
    assert verdicts(kernel(body)) == [(EMPTIED, "wrong-result")]


@pytest.mark.parametrize(
    "refusal", ["assert(false);", 'assert(0 && "old");', 'printf("old"); __builtin_trap();', "GIVE_UP;", "abort();"]
)
def test_refusal_is_a_runtime_error(refusal):
    source = kernel(f"#if __CUDA_ARCH__ >= 800\nx[0] = 1;\n#else\n{refusal}\n#endif", "#define GIVE_UP assert(0)")
    assert verdicts(source) == [(TRAP, "runtime-error")]


@pytest.mark.parametrize(
    "source",
    [
        "#if CUDART_VERSION < 11000\n#error too old\n#endif\n" + kernel(""),
        kernel('#if __CUDA_ARCH__ < 700\nstatic_assert(false, "old");\n#endif'),
        kernel("x[0] = twice(n);", "#if CUDART_VERSION > 9000\n__device__ int twice(int n) { return 2 * n; }\n#endif"),
        kernel("if (__CUDA_ARCH__ >= 800) x[0] = 1;"),
    ],
)
def test_refusal_to_compile_is_a_build_error(source):
    assert verdicts(source) == [(TRAP, "build-error")]


@pytest.mark.parametrize(
    "body",
    [
        "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800\nassert(false);\n#else\nx[0] = 1;\n#endif",
        "#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700\nx[0] = 1;\n#endif",
        "#if defined(USE_ROCM) || __CUDA_ARCH__ >= 700\nx[0] = 1;\n#endif",
        "#if __CUDA_ARCH__ >= 900\ncudaGridDependencySynchronize();\n#endif\nx[0] = 1;",
        '#if __CUDA_ARCH__ >= 800\nasm volatile("cp.async.commit_group;");\n#endif',
        "#if __CUDA_ARCH__ >= 700\nif (n) __nanosleep(8);\n#endif\nx[0] = 1;",
        "#if __CUDA_ARCH__ >= 800\nconstexpr int step = 4;\n#else\nconstexpr int step = 2;\n#endif\nx[0] = step;",
        "#if 0\n#if __CUDA_ARCH__ >= 700\nx[0] = 1;\n#endif\n#endif",
    ],
)
def test_harmless_tests_are_quiet(body):
    assert verdicts(kernel(body)) == []


@pytest.mark.parametrize(
    "body",
    [
        "#if __CUDA_ARCH__ >= 350\nx[0] = __ldg(x + 1);\n#else\nx[0] = x[1];\n#endif",
        "#if __CUDA_ARCH__ >= 800\nif (n == 4) { x[0] = 4; return; }\n#endif\nx[0] = n;",
        "#if __CUDA_ARCH__ >= 800\nx[0] = 1;\n#else\nif (n < 0) assert(false);\nx[0] = 1;\n#endif",
    ],
)
def test_working_fallback_is_a_performance_note(body):
    assert verdicts(kernel(body)) == [(FALLBACK, "performance")]


def test_shim_or_command_line_definition_counts():
    source = kernel("#if __CUDA_ARCH__ >= 700\nx[0] = 1;\n#endif", '#include "shim.h"')
    assert verdicts({"a.cu": source, "shim.h": "#ifdef __HIPCC__\n#define __CUDA_ARCH__ 1300\n#endif\n"}) == []
    assert verdicts(source, defines=["__CUDA_ARCH__=800"]) == []


@pytest.mark.parametrize(
    ("header", "test"),
    [
        ("#if __CUDA_ARCH__ >= 800\n#define FAST\n#endif\n", "#ifdef FAST"),
        ("#define ARCH __CUDA_ARCH__\n#define FAST (ARCH >= 800)\n", "#if FAST"),
        ("#define AT_LEAST(n) (__CUDA_ARCH__ >= n)\n", "#if AT_LEAST(800)"),
    ],
)
def test_uses_of_a_feature_macro_are_one_finding_at_its_definition(header, test):
    source = kernel(f"{test}\nx[0] = 1;\n#endif", '#include "arch.h"')
    audit = audit_sources({"arch.h": header, "a.cu": source, "b.cu": source})
    [finding] = findings(audit, "arch")
    places = [(place.path, place.line, place.role) for place in finding.locations]
    assert places == [("arch.h", 1, "edit"), ("a.cu", 3, "use"), ("b.cu", 3, "use")]
    assert len(finding.kernels) == 2


def test_stub_in_place_of_a_definition():
    source = (
        "#if __CUDA_ARCH__ < 800\n__global__ void k(int* x) {}\n#else\n__global__ void k(int* x) { *x = 1; }\n#endif\n"
    )
    assert flagged_lines(audit_sources(source), EMPTIED) == [1]


@pytest.mark.parametrize(
    ("device", "host", "expected"),
    [
        ("atomicAdd(x, 1.f);", "*x += 1;", (HOST_PATH, "wrong-result")),
        ("*x = on_device[0];", "*x = on_host[0];", (HOST_PATH, "wrong-result")),
        ("atomicAdd(x, 1.f);", "__atomic_fetch_add(x, 1.f, 0);", (FALLBACK, "performance")),
        ("*x = __expf(*x);", "*x = expf(*x);", (FALLBACK, "performance")),
        ("*x = 1;", "abort();", (TRAP, "runtime-error")),
    ],
)
def test_host_branch_on_the_device(device, host, expected):
    helper = "__constant__ float on_device[2];\nfloat on_host[2];\n"
    helper += f"__host__ __device__ void f(float* x) {{\n#ifdef __CUDA_ARCH__\n{device}\n#else\n{host}\n#endif\n}}"
    assert verdicts(kernel("f(x);", helper)) == [expected]


def test_host_branch_of_a_macro_on_the_device():
    macros = "#ifdef __CUDA_ARCH__\n#define ADD(p, v) atomicAdd(p, v)\n#else\n#define ADD(p, v) (*(p) += (v))\n#endif"
    assert verdicts(kernel("ADD(x, 1.f);", macros)) == [(HOST_PATH, "wrong-result")]


def test_returning_a_call_is_work():
    helper = (
        "__device__ int f(int* p) {\n#if __CUDA_ARCH__ >= 350\nreturn __ldg(p);\n#else\nreturn as<int>();\n#endif\n}"
    )
    assert verdicts(kernel("", helper)) == [(FALLBACK, "performance")]


def test_feature_query_that_answers_no_is_right():
    query = "bool has(int n) {\n#if CUDA_VERSION >= 12000\nreturn n > 2;\n#else\nreturn false;\n#endif\n}"
    assert verdicts(kernel("", query)) == []


@pytest.mark.parametrize(
    "source",
    [
        "#if __CUDA_ARCH__ >= 800\n__device__ void f();\n#endif\ntemplate <class T>\n#if __CUDA_ARCH__ == 900\n"
        "__launch_bounds__(128)\n#endif\n__global__ void k(T* x) { x[0] = 1; }",
        kernel("#if __CUDA_ARCH__ >= 900\nfloat v;\nload(v, x);\n#else\nconst float v = x[1];\n#endif\nx[0] = v;"),
        kernel("#if __CUDA_ARCH__ >= 800\nif (n % 4 == 0) { wide(x); } else\n#endif\n{ x[0] = 1; }"),
        kernel("switch (n) {\n#if __CUDA_ARCH__ >= 200\ncase 2: deep(x); break;\n#endif\ndefault: flat(x); }"),
        "#define OK(call) do { cudaError_t status = call; if (status) exit(1); } while (0)\nvoid f(void* p) {\n"
        "#if CUDART_VERSION >= 13000\nwhere.id = 0;\nOK(cudaMemset(p, 0, 4));\n"
        "#else\nOK(cudaMemset(p, 0, 4));\n#endif\n}",
    ],
    ids=["attribute", "declaration", "else", "default", "checked call"],
)
def test_a_fallback_in_any_form_is_no_wrong_result(source):
    assert "wrong-result" not in dict(verdicts(source)).values()


def test_a_value_computed_the_host_s_way_on_the_device():
    source = (
        "__host__ __device__ unsigned seed() {\n#ifdef __CUDA_ARCH__\nunsigned s = mix(threadIdx.x);\nstep();\n"
        "#else\nunsigned s = mix(0);\n#endif\nreturn next(s);\n}"
    )
    assert verdicts(kernel("x[0] = seed();", source)) == [(HOST_PATH, "wrong-result")]


@pytest.mark.parametrize(
    ("definition", "refuses"),
    [
        ("#define REPORT(x) throw Failure(x)", True),
        ("#define REPORT(x) do { log(x); abort(); } while (0)", True),
        ("void REPORT(int x) { log(x); exit(1); }", True),
        ("#define CHECK(c) if (!(c)) throw 1\n#define REPORT(x) CHECK(false)", True),
        ("#define REPORT(x) TORCH_CHECK(false, x)", True),
        ("#define REPORT(x) if (x) throw Failure()", False),
        ("void REPORT(int x) { if (!x) return; exit(1); }", False),
        ("int REPORT(int x) { if (!x) return 0; exit(1); }", False),
        ("#define REPORT(x) TORCH_CHECK(x)", False),
    ],
)
def test_a_refusal_is_known_by_what_it_does(definition, refuses):
    source = "void f() {\n#if CUDART_VERSION >= 12000\nupdate(1, 2);\n#else\nupdate(1); REPORT(last());\n#endif\n}\n"
    assert verdicts(f"{definition}\n{source}") == ([(TRAP, "runtime-error")] if refuses else [])


@pytest.mark.parametrize("name", ["do_work", "prefetch_and_store"])
@pytest.mark.parametrize(("body", "is_lost"), [("p[0] = 1;", True), ("__builtin_prefetch(p);", False)])
def test_a_dropped_call_is_judged_by_the_callee_s_body(name, body, is_lost):
    source = kernel(f"#if __CUDA_ARCH__ >= 800\n{name}(x);\n#endif", f"__device__ void {name}(float* p) {{ {body} }}")
    assert verdicts(source) == ([(EMPTIED, "wrong-result")] if is_lost else [])


@pytest.mark.parametrize(
    ("call", "is_needed"),
    [("fill(x);", True), ("", False), ("#if __CUDA_ARCH__ >= 800\nfill(x);\n#else\nx[0] = 1;\n#endif", False)],
)
def test_an_emptied_helper_matters_only_if_the_amd_build_calls_it(call, is_needed):
    helper = "__device__ void fill(float* p) {\n#if __CUDA_ARCH__ >= 800\np[0] = 1;\n#endif\n}"
    assert ((EMPTIED, "wrong-result") in verdicts(kernel(call, helper))) == is_needed


@pytest.mark.parametrize(("given", "is_needed"), [("float2", True), ("float", False)])
def test_an_emptied_specialization_matters_only_if_its_type_is_used(given, is_needed):
    source = f"""
        template <class T> __device__ float top(T v) {{ return v; }}
        template <> __device__ float top(float2 v) {{
        #if __CUDA_ARCH__ >= 800
          return fmaxf(v.x, v.y);
        #endif
        }}
        template <class T> __global__ void k(T* x, float* out) {{ *out = top(*x); }}
        void run({given}* x, float* out) {{ k<<<1, 64>>>(x, out); }}"""
    assert verdicts(source) == ([(EMPTIED, "wrong-result")] if is_needed else [])


def test_a_step_of_the_newer_path_is_not_missed_on_the_older_one():
    helper = "__device__ float sum(float* s) {\n#if __CUDA_ARCH__ >= 300\nreturn s[1] + s[2];\n#else\n"
    helper += "return s[0] = s[1] + s[2];\n#endif\n}"
    source = kernel("float v = sum(x);\n#if __CUDA_ARCH__ >= 300\nx[0] = v;\n#endif\nx[3] = x[0];", helper)
    assert verdicts(source) == [(FALLBACK, "performance")]


@pytest.mark.parametrize(("fallback", "is_lost"), [("atomicAdd(p, v)", False), ("", True)])
def test_an_emptied_macro_that_only_prepares_for_a_working_sibling_is_harmless(fallback, is_lost):
    macros = f"""
        #if __CUDA_ARCH__ >= 700
        #define ELECT() bool leads; leads = threadIdx.x == 0
        #define ADD(p, v) if (leads) atomicAdd(p, v * blockDim.x)
        #else
        #define ELECT()
        #define ADD(p, v) {fallback}
        #endif"""
    assert ((EMPTIED, "wrong-result") in verdicts(kernel("ELECT(); ADD(x, 1.f);", macros))) == is_lost


def test_an_error_handler_that_nvcc_skips_is_no_refusal():
    source = "void check(int error) {\nif (error) {\n#ifndef __NVCC__\nexit(1);\n#endif\n}\n}\n__global__ void k() {}"
    assert not findings(audit_sources(source), "arch/")
