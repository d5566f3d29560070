import pytest

from support import audit_sources, findings, marked_lines

RULE = "arch/compute-capability"


def shown(source, **options):
    audit = audit_sources(source + "\n__global__ void k() {}\n", **options)
    return [each for each in findings(audit, RULE) if each.confidence != "low"]


@pytest.mark.parametrize(
    "source",
    [
        "bool f(const cudaDeviceProp& p) {\nreturn p.major >= 9; // expect\n}",
        "bool f(cudaDeviceProp* p, int i) {\nreturn 9 == p[i].major; // expect\n}",
        "void f(cudaDeviceProp p) {\nint cc = p.major * 100 + p.minor * 10;\nif (cc >= 900) g(); // expect\n}",
        "void f(cudaDeviceProp p) {\nif (((p.major << 4) + p.minor) >= 0x90) g(); // expect\n}",
        "void f(cudaDeviceProp p) {\nswitch (p.major) { // expect\ncase 9: g(); }\n}",
        "void f(cudaDeviceProp p) {\nif (p.major != 8) { // expect\nexit(1);\n}\n}",
        "void f() {\nauto p = at::cuda::getCurrentDeviceProperties();\nTORCH_CHECK(p->major == 10); // expect\n}",
        "bool f() {\nreturn at::cuda::getDeviceProperties(0)->major > 8; // expect\n}",
        "bool f() {\nint m;\nCHECK(cudaDeviceGetAttribute(&m, cudaDevAttrComputeCapabilityMajor, 0));\n"
        "return m >= kHopper; // expect\n}",
        "int sm(cudaDeviceProp& p) { return static_cast<int>(p.major) * 10 + p.minor; }\n"
        "bool f(cudaDeviceProp& p) {\nreturn sm(p) >= 89; // expect\n}",
        "struct Gpu { int cc; cudaDeviceProp props; };\nvoid init(Gpu& g) { g.cc = g.props.major; }\n"
        "bool f(Gpu& g) {\nreturn g.cc >= 9; // expect\n}",
        "int arch;\nvoid init(cudaDeviceProp p) { arch = p.major; }\nbool f() {\nreturn arch >= 9; // expect\n}\n"
        "bool g(int arch) { return arch >= 9; }",
    ],
)
def test_capability_is_followed_to_its_test(source):
    [finding] = shown(source)
    assert [place.line for place in finding.locations if place.role == "edit"] == marked_lines(source)


@pytest.mark.parametrize(
    "source",
    [
        "struct Version { int major; };\nbool f(Version v, cudaDeviceProp p) { return v.major >= 8; }",
        'void f(cudaDeviceProp p) { printf("%d.%d", p.major, p.minor); std::cout << p.major << "\\n"; }',
        "void f(cudaDeviceProp p) { if (p.major < 3) exit(1); }",
        "bool f(cudaDeviceProp p) { return p.major == 8; }",
        "bool f(cudaDeviceProp p) { return p.major >= 8; }",
        "void f(cudaDeviceProp p) { TORCH_CHECK(p.major * 10 + p.minor >= 75); }",
        "void f(cudaDeviceProp p) { int v = p.major * 10 + p.minor; if (v < 13) exit(1); }",
        "#define DOUBLES (130)\nint v(cudaDeviceProp p) { return p.major * 100 + p.minor * 10; }\n"
        "void f(cudaDeviceProp p) { if (v(p) < DOUBLES) exit(1); }",
        "constexpr int kKepler = 3;\nbool f(cudaDeviceProp p) { return p.major >= kKepler; }",
        "bool f(cudaDeviceProp p) { return (p.major >= 2)\n#if defined(WIN32)\n&& p.tccDriver\n#endif\n; }",
        "bool f(cudaDeviceProp p) { int cores = cores_of(p.major, p.minor); return cores > 90; }",
        "bool f(cudaDeviceProp p) {\n#ifdef USE_ROCM\nreturn p.major == 9;\n#else\nreturn p.major >= 8;\n#endif\n}",
    ],
)
def test_harmless_uses_are_quiet(source):
    assert shown(source) == []


def test_verdict_follows_what_each_target_reports():
    targets = ["gfx90a", "gfx942", "gfx1250"]
    [hopper] = shown("bool f(cudaDeviceProp p) { return p.major == 9; }", targets=targets)
    [blackwell] = shown("bool f(cudaDeviceProp p) { return p.major >= 10; }", targets=targets)
    assert (hopper.targets, blackwell.targets) == (["gfx90a", "gfx942"], ["gfx1250"])
    assert "MI300X reports 9.4" in hopper.message


@pytest.mark.parametrize(("body", "is_shown"), [('asm("pmevent 1;");', True), ("*p = 1;", False)])
def test_a_minimum_that_amd_meets_matters_if_it_selects_code_for_nvidia(body, is_shown):
    kernel = f"__global__ void fast(int* p) {{ {body} }}\nbool recent(cudaDeviceProp d) {{ return d.major >= 8; }}\n"
    assert bool(shown(kernel + "void run(cudaDeviceProp d, int* p) { if (recent(d)) fast<<<1, 64>>>(p); }")) == is_shown
