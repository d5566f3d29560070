"""Faults that compile: each rule flags the marked lines of its snippets, and nothing in the others."""

import pytest

from support import check_marked

SMID = '__device__ int unit() { int u; asm("mov.u32 %0, %%smid;" : "=r"(u)); return u; }\n'
NODE = "struct Node { int value, next; };\n"
LAUNCH = "__global__ void k(int* p) {}\n"
PLAN = LAUNCH + "struct Plan { size_t bytes; };\nvoid run(Plan plan, int* p) {\n"
TEXTURE = "void f(cudaResourceDesc r, int w, size_t pitch) {\ncudaTextureDesc t = {};\n"
VOLUME = "__global__ void k(float* x, cudaTextureObject_t t) { *x = tex3D<float>(t, 0, 0, 0); }\n" + TEXTURE
FP8 = "#if HIP_FP8_TYPE_OCP%s\nconstexpr float top = 448;\n#else\nconstexpr float top = 240;\n#endif\n"


def kernel(body, before=""):
    return f"{before}__global__ void k(float* x, int* p, int n) {{\nint t = threadIdx.x;\n{body}\n}}\n"


SNIPPETS = {
    "arch/smid-index": [
        kernel("x[unit() * 64 + t] = 1; // expect", SMID),
        kernel("fill(x, __smid());", "__device__ void fill(float* a, int u) {\na[u] = 0; // expect\n}\n"),
        kernel("int u = unit();\nx += u * 64; // expect\nx[t] = 1;", SMID),
        kernel("p[blockIdx.x] = unit(); x[unit() % n] = 1;", SMID),
        kernel("int u = unit(); if (u < n) x[u] = 1;", SMID),
        kernel("x[unit()] = 1;", SMID + "__global__ void probe(int* top) { atomicMax(top, unit()); }\n"),
    ],
    "arch/rounding": [
        kernel("x[t] = __fsqrt_rn(x[t]); // expect"),
        kernel("float q = __fmul_rn(x[0], x[1]); // expect\nx[2] = q - x[3];"),
        kernel("x[0] = __fadd_rn(x[1] * x[2], x[3]); // expect"),
        kernel("x[t] = __expf(__fsqrt_rn(x[t]));"),
        kernel("x[0] = __fmul_rn(x[0], x[1]); x[2] = __fadd_rn(x[2], x[3]);"),
        kernel("x[t] = __fsqrt_rn(x[t]);", "#define OCML_BASIC_ROUNDED_OPERATIONS\n"),
    ],
    "arch/device-alloca": [
        kernel("if (t > n) return;\nuse(alloca(512 * sizeof(float))); // expect"),
        kernel("use(alloca(4096));"),
        kernel("if (t < n) use(alloca(64));"),
        kernel("if (t < n) use(alloca(4096));", "void start() { cudaDeviceSetLimit(cudaLimitStackSize, 8192); }\n"),
    ],
    "arch/shared-memory-unwritten": [
        kernel("__shared__ int bins[64];\natomicAdd(&bins[p[t]], 1); // expect"),
        kernel("extern __shared__ float s[];\nfor (int i = 0; i < n; ++i) s[t] += x[i]; // expect"),
        kernel("__shared__ float s[64]; const float never_used = s[t];"),
        kernel("__shared__ float s[64]; s[t] = 0; s[t] += x[t];"),
        kernel("__shared__ float s[64]; load(&s[t]); x[t] = s[t] + 1;"),
        kernel("__shared__ float s[8][8]; load(s[t]); x[t] = s[0][t] + 1;"),
        kernel("__shared__ float s[64]; float& mine = s[t]; mine = 0; x[t] = s[t] + 1;"),
        kernel("__shared__ float s[64]; for (int i = 0; i < n; ++i) { if (i) x[i] += s[t]; s[t] = x[t]; }"),
        kernel("__shared__ float s[64]; auto get = [&] { return s[t] + 1; }; s[t] = 0; x[t] = get();"),
        kernel("extern __shared__ float a[]; extern __shared__ int b[]; a[t] = 0; b[t] += 1;"),
    ],
    "arch/missing-fence": [
        kernel("x[t] = 1;\natomicExch(p, 1); // expect\nwhile (atomicAdd(p, 0) == 0) {}\nx[0] += x[t + 1];"),
        kernel("x[t] = 1; __threadfence(); atomicExch(p, 1); while (atomicAdd(p, 0) == 0) {} x[0] += x[t + 1];"),
        kernel("x[t] = 1; atomicExch(p, 1);"),
        kernel("__shared__ int f; x[t] = 1; atomicExch(&f, 1); while (atomicAdd(&f, 0) == 0) {} x[0] += x[1];"),
        NODE + "__global__ void k(Node* a, int* head) { int t = threadIdx.x; a[t].value = 1;\n"
        "a[t].next = atomicExch(head, t); }",
    ],
    "arch/launch-too-large": [
        LAUNCH + "void run(int* p, long n) {\nlong blocks = std::min<long>(n / 256, 2147483647); // expect\n"
        "k<<<blocks, 256>>>(p); // expect\n}",
        LAUNCH + "int grid(long n, cudaDeviceProp& d) {\nreturn min(n, (long)d.maxGridSize[0]); // expect\n}\n"
        "void run(int* p, long n, cudaDeviceProp& d) {\nk<<<dim3(grid(n, d), 2), dim3(64, 4)>>>(p); // expect\n}",
        LAUNCH + "void run(int* p, long n) {\nif (n > INT_MAX) n = INT_MAX; // expect\nk<<<n, 64>>>(p); // expect\n}",
        LAUNCH + "void run(int* p, long n) { k<<<std::min<long>(n, INT_MAX), 1>>>(p); }",
        LAUNCH + "void run(int* p, long n) { k<<<std::min<long>(n, INT_MAX / 256), 256>>>(p); }",
    ],
    "arch/shared-memory-limit": [
        PLAN + "k<<<1, 64, plan.bytes>>>(p); // expect\n}\nvoid prepare(Plan& a) {\na.bytes = 80 * 1024; // expect\n}",
        PLAN
        + "size_t n = plan.bytes;\nk<<<1, 64, n>>>(p); // expect\n}\nvoid set(Plan& a, size_t n) { a.bytes = n; }\n"
        "void prepare(Plan& a) {\nset(a, 96 << 10); // expect\n}",
        PLAN
        + "k<<<1, 64, plan.bytes>>>(p);\n}\nvoid fit(Plan& a, int n) { a.bytes = 99000; a.bytes = min(a.bytes, n); }",
        PLAN + "k<<<1, 64, plan.bytes>>>(p);\n}\nvoid prepare(Plan& a) { a.bytes = 48 * 1024; }",
    ],
    "arch/texture-limits": [
        VOLUME + "t.filterMode = cudaFilterModeLinear; // expect\n}",
        VOLUME + "cudaMalloc3DArray(&a, &f, e); cudaMallocArray(&b, &f, w); t.filterMode = cudaFilterModeLinear;\n}",
        VOLUME + "r.resType = cudaResourceTypePitch2D; t.filterMode = cudaFilterModeLinear;\n}",
        VOLUME + "t.filterMode = cudaFilterModeLinear; t.readMode = cudaReadModeNormalizedFloat;\n}",
        TEXTURE + "r.res.pitch2D.width = w;\nr.res.pitch2D.pitchInBytes = w * sizeof(float); // expect\n}",
        TEXTURE + "r.res.pitch2D.width = image.width; r.res.pitch2D.pitchInBytes = image.stride * sizeof(float);\n}",
        TEXTURE + "r.res.pitch2D.width = w; r.res.pitch2D.pitchInBytes = pitch;\n}",
        TEXTURE + "r.res.pitch2D.width = w; r.res.pitch2D.pitchInBytes = (w * sizeof(float) + 255) / 256 * 256;\n}",
        kernel("surf2DLayeredwrite(x[t], n, 4 * t, 0, blockIdx.x); // expect"),
    ],
    "arch/fp8-format": [
        FP8 % " // expect" + "float scale(float peak) { return peak / top; }",
        FP8 % "" + kernel("x[t] *= top;"),
    ],
}


@pytest.mark.parametrize(("rule", "source"), [(rule, each) for rule in SNIPPETS for each in SNIPPETS[rule]])
def test_snippet(rule, source):
    check_marked(source, rule, targets=["gfx90a" if "texture" in rule else "gfx942"])


def test_hipify_gives_ocp_targets_the_wrong_fp8_type():
    source = "__global__ void k(__nv_fp8_e4m3* out) {} // expect"
    [finding] = check_marked(source, "arch/fp8-format", targets=["gfx950"])
    assert finding.impact == "build-error"


def test_a_build_without_contraction_keeps_its_roundings():
    check_marked(
        kernel("x[0] = __fmul_rn(x[1], x[2]) + 1;"), "arch/rounding", {"Makefile": "FLAGS = -ffp-contract=off"}
    )
