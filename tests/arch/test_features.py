import pytest

from support import audit_sources, findings, flagged_lines

GROUPS = "#include <cooperative_groups.h>\nnamespace cg = cooperative_groups;"
EVERY_TARGET = ["gfx90a", "gfx942", "gfx950", "gfx1250", "gfx1100", "gfx1201"]


def kernel(body, before=""):
    return f"{before}\n__global__ void k(float* x, __half* h, int* n) {{\n{body}\n}}\n"


def rules(files, **options):
    return sorted({each.rule.removeprefix("arch/") for each in findings(audit_sources(files, **options), "arch")})


@pytest.mark.parametrize(
    ("body", "before", "rule"),
    [
        ("*n = ::__dp4a(1, 2, 3);", "", "missing-intrinsic"),
        ("*n = DOT(1, 2);", "#define DOT(a, b) __dp4a(a, b, 0)", "missing-intrinsic"),
        ("*n = 2 * __vadd4(1, 2);", "#ifndef __HIPCC__\n#define __vadd4(a, b) 0\n#endif", "missing-intrinsic"),
        ("if (*n > __vadd2(1, 2)) return;", "", "missing-intrinsic"),
        ("atomicAdd(h + 1, *h);", "", "missing-overload"),
        ("atomicAdd(reinterpret_cast<half2*>(x), {});", "", "missing-overload"),
        ("auto* p = (float4*)x; atomicAdd(p, *p);", "", "missing-overload"),
        ("real *a = h, *b = h; atomicAdd(&b[1], *a);", "typedef __half real;", "missing-overload"),
        ("Grads g; atomicAdd(&g.w[0], *h);", "struct Grads { __half* w; };", "missing-overload"),
        ("*x = __ldcg(&x[1]);", "", "missing-overload"),
        ("half2 v; v = __hmax2(v, v);", "", "missing-overload"),
        ("auto t = cg::tiled_partition<8>(cg::this_thread_block()); reduce(t, 1, Op());", GROUPS, "cooperative-groups"),
        ("cg::grid_group g = cg::this_grid(); *n = g.block_rank();", GROUPS, "cooperative-groups"),
        ("cg::tiled_partition<128>(cg::this_thread_block());", GROUPS, "cooperative-groups"),
        ("cg::memcpy_async(cg::this_thread_block(), x, x, 4);", GROUPS, "async-pipeline"),
        ("auto c = this_cluster(); c.sync();", "using namespace cooperative_groups;", "cluster"),
        ("SPAWN(x);", "__global__ void c(float*) {}\n#define SPAWN(p) c<<<1, 1>>>(p)", "device-launch"),
        ("for (register int i = 0; i < 2; ++i) x[i] = 0;", "", "register-keyword"),
    ],
)
def test_missing_feature_is_reported(body, before, rule):
    assert rules(kernel(body, before)) == [rule]


@pytest.mark.parametrize(
    ("body", "before"),
    [
        ("*n = __dp4a(1, 2, 3);", "__device__ int __dp4a(int, int, int c) { return c; }"),
        ("__trap();", "#ifdef __HIP_PLATFORM_AMD__\n#define __trap() abort()\n#endif"),
        ("*n = my::umin(1, 2) + image.tex2D(1, 2); int tex3D = 0;", ""),
        ("*x = __fadd_rz(1, 2);", "#define OCML_BASIC_ROUNDED_OPERATIONS"),
        ("atomicAdd(x, __half2float(*h)); atomicAdd((float*)h, 1.f);", ""),
        ("atomicAdd(h, *h);", "__device__ void atomicAdd(half* p, half v) { unsafeAtomicAdd(p, v); }"),
        ("*h = __ldcs(h + 1);", ""),
        ("__nv_bfloat162 v; v = __hmax2(v, v);", ""),
        ("*x = thrust::reduce(x, x + 2); barrier.wait(); wait(1); *n = mesh.num_blocks();", GROUPS),
        ("*x = reduce(x, 2);", "using namespace cooperative_groups;\n__device__ float reduce(float*, int);"),
        ('register long r asm("r8") = 0;', ""),
        ("register int i = 0;", "#define register"),
    ],
)
def test_look_alike_is_quiet(body, before):
    assert rules(kernel(body, before)) == []


def test_facts_hold_per_release():
    source = kernel("cg::reduce(cg::coalesced_threads(), 1, Op()); atomicAdd(h, *h);", GROUPS)
    assert rules(source, rocm="7.12") == ["cooperative-groups", "missing-overload"]
    assert rules(source, rocm="7.13") == []


def test_short_compare_and_swap_needs_rocm_7():
    source = kernel("atomicCAS((unsigned short*)h, 0, 1);")
    assert (rules(source, rocm="6.4"), rules(source, rocm="7.0")) == (["missing-overload"], [])


def test_runtime_calls_go_with_a_device_launch():
    source = kernel("c<<<1, 1>>>();\ncudaDeviceSynchronize();", "__global__ void c() {}")
    assert flagged_lines(audit_sources(source), "arch/device-launch") == [3, 4]


def test_own_half_atomic_collides_once_hip_has_one():
    source = kernel("", "__device__ void atomicAdd(half* p, half v) {}")
    assert (rules(source, rocm="7.12"), rules(source, rocm="7.13")) == ([], ["duplicate-overload"])


@pytest.mark.parametrize(
    ("source", "targets"),
    [
        (kernel("*x = tex2D<float>(0, 1, 1);"), ["gfx942", "gfx950", "gfx1250"]),
        ("__global__ void __cluster_dims__(2) k() {}", ["gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201"]),
    ],
)
def test_facts_hold_per_target(source, targets):
    [finding] = findings(audit_sources(source, EVERY_TARGET, rocm="10.2"), "arch")
    assert finding.targets == targets


def test_fp8_goes_wrong_in_the_way_of_each_targets_format():
    audit = audit_sources(kernel("*x = float(__nv_fp8_e4m3(*x));"), EVERY_TARGET, rocm="10.2")
    found = {each.impact: each.targets for each in findings(audit, "arch")}
    assert found == {"wrong-result": ["gfx942"], "build-error": ["gfx950", "gfx1250", "gfx1201"]}


def test_open_and_guarded_uses_are_worded_apart():
    audit = audit_sources(kernel("__stcs(x, 1.f);\n#ifndef USE_ROCM\n__stcg(x, 1.f);\n#endif"))
    assert [each.message for each in findings(audit, "arch")] == ["HIP does not have `__stcs`"]
    assert flagged_lines(audit, "arch", "guarded") == [5]


def test_register_is_fine_outside_the_hip_compiler():
    files = {"a.cu": kernel(""), "b.c": "int f(void) { register int i = 0; return i; }"}
    assert rules(files) == []


@pytest.mark.parametrize(
    ("bounds", "expected"),
    [
        ("256", []),
        ("256, 1", []),
        ("Max<A, B>::value", []),
        ("256, 4", ["launch-bounds"]),
        ("8, 1, 2", ["nvcc-attribute"]),
    ],
)
def test_launch_bounds(bounds, expected):
    assert rules(f"__global__ void __launch_bounds__({bounds}) k() {{}}") == expected


def test_fp8_finding_holds_its_limit_and_no_other_448():
    before = '#include "limits.h"\nconstexpr int kCrop = 448;'
    files = {"limits.h": "#define TOP 448.0f\n", "a.cu": kernel("*x = float(__nv_fp8_e4m3(*x * TOP));", before)}
    [finding] = findings(audit_sources(files), "arch/fp8-format")
    assert [(place.path, place.line) for place in finding.locations] == [("a.cu", 4), ("limits.h", 1)]


@pytest.mark.parametrize(("limit", "expected"), [("448.f", ["fp8-format"]), ("240.f", [])])
def test_fnuz_code_needs_the_fnuz_limit(limit, expected):
    assert rules(kernel(f"*x = float(__hip_fp8_e4m3_fnuz(fminf(*x, {limit})));")) == expected


@pytest.mark.parametrize(
    ("call", "given", "fails"),
    [
        ("__ldcs(p)", "half", False),
        ("__ldcs(p)", "float", True),
        ("atomicAdd(p, p[1])", "half", True),
        ("atomicAdd(p, p[1])", "float", False),
    ],
)
def test_an_overload_is_judged_by_the_template_s_arguments(call, given, fails):
    source = f"""
        template <int N, typename T> __global__ void k(T* p) {{ {call}; }}
        template <typename U> void launch(U* p) {{ k<4, U><<<1, 64>>>(p); }}
        void run({given}* p) {{ launch<{given}>(p); }}"""
    assert len(findings(audit_sources(source), "arch/missing-overload")) == fails


def test_a_collective_that_the_tree_supplies_for_hip():
    shim = "#ifdef __HIP__\nnamespace cooperative_groups {"
    shim += " __device__ int reduce(G g, int v, Op op) { return v; } }\n#endif\n"
    use = "*n = cooperative_groups::reduce(tile, 1, plus);"
    assert (rules(kernel(use)), rules(kernel(use, shim))) == (["cooperative-groups"], [])


def test_a_wide_tile_by_a_constant():
    assert rules(kernel("cooperative_groups::tiled_partition<N>(block);", "constexpr int N = 128;")) == [
        "cooperative-groups"
    ]


def test_a_macro_that_defines_a_functor_and_a_launcher():
    functor = "struct Get { __device__ T operator()() const { return 1; } };"
    launcher = "struct Run { static void go() { k<<<1, 64>>>(); } };"
    assert rules(f"#define MAKE(T) {functor} {launcher}\n__global__ void k() {{}}\nMAKE(int);") == []
