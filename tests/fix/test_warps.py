"""Which warp operations are confined to 32 lanes, and which code is left as it is."""

import pytest

from tests.fix.proving import HEADER, amd_errors, as_one_file, changed, fixed, repair_of

SUM = """__device__ float sum(float v) {
  for (int n = warpSize / 2; n; n /= 2) v += __shfl_xor_sync(0xffffffff, v, n);
  return v;
}
"""
KERNEL = "__global__ void rows(float* x) { x[threadIdx.x / 32] = sum(x[threadIdx.x]); }\n"
OTHER = "__global__ void other(unsigned* x) { x[0] = __ballot_sync(0xffffffff, x[threadIdx.x]); }\n"
OWN_WIDTH = "#ifdef USE_ROCM\n#define WIDTH 64\n#else\n#define WIDTH 32\n#endif\n"
PORTED = OWN_WIDTH.replace("#else", "#define LOAD __builtin_nontemporal_load\n#else")


def reasons(result):
    return {each.reason for each in result.left if each.finding.impact != "performance"}


def test_a_kernel_its_helper_and_its_launcher_change_together():
    launcher = """#include "sum.cuh"
        __global__ void rows(float* x) { x[threadIdx.x / warpSize] = sum(x[threadIdx.x]); }
        void run(float* x, const cudaDeviceProp* device) { rows<<<1, 32 * device->warpSize>>>(x); }"""
    result = repair_of({"lib/sum.cuh": SUM, "lib/rows.cu": launcher})
    files = changed(result)
    assert "WARP32_SIZE / 2; n; n /= 2) v += warp32_shfl_xor(0xffffffff, v, n)" in files["lib/sum.cuh"]
    assert "threadIdx.x / WARP32_SIZE" in files["lib/rows.cu"]
    assert "32 * WARP32_HOST_SIZE(device->warpSize)" in files["lib/rows.cu"]
    assert "warp32_ballot" not in files[f"lib/{HEADER}"]
    assert {each.rule for each in result.mended} >= {"warp/narrow-mask", "warp/block-too-large"}
    assert reasons(result) == set()


def test_code_without_a_finding_is_confined_unless_the_project_knows_of_amd_or_the_wave_has_32_lanes():
    source = "__global__ void k(int* x) { x[threadIdx.x] = threadIdx.x % warpSize; }\n"
    assert "WARP32_SIZE" in fixed(source)
    assert fixed(source, targets=["gfx1250"], rocm="7.14") == source
    assert not repair_of("#ifdef USE_ROCM\n#include <hip/hip_runtime.h>\n#endif\n" + source).changes


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ("__device__ int f(int warpSize) { return warpSize; }", 0),
        ("__device__ int f(int n) { const int a = 1, warpSize = 32; return n * warpSize + a; }", 0),
        ("__device__ int f(int n) { { int warpSize = 4; n *= warpSize; } return n * warpSize; }", 1),
        ("template <int warpSize> __device__ int f() { return warpSize; }", 0),
        ("template <int warpSize> struct S { __device__ int f() { return warpSize; } };", 0),
        ("struct S { int warpSize; __device__ int f() { return warpSize + this->warpSize; } };", 0),
        ("struct B { int warpSize; }; struct S : B { __device__ int f() { return warpSize; } };", 0),
        ("struct S { int warpSize; }; __device__ int f(S s) { return s.warpSize + warpSize; }", 1),
        ("namespace a { constexpr int warpSize = 32; __device__ int f() { return warpSize + a::warpSize; } }", 0),
        ("namespace a { constexpr int warpSize = 32; } __device__ int f() { return warpSize; }", 1),
        ("#define HALF(warpSize) (warpSize / 2)\n__device__ int f() { return HALF(8); }", 0),
        ("#define HALF (warpSize / 2)\n__device__ int f(int warpSize) { return HALF; }", 0),
        ('// warpSize\n__device__ int f() { printf("warpSize"); return ::warpSize; }', 1),
    ],
)
def test_a_variable_may_be_called_warp_size(code, wanted):
    source = f"{code}\n__global__ void k(int* x) {{ *x = __shfl_sync(0xffffffff, f(*x), 0); }}\n"
    after = fixed(source)
    assert "warp32_shfl" in after
    assert (after.count("WARP32_SIZE"), after.count("WARP32_HOST_SIZE")) == (wanted, 0)


@pytest.mark.parametrize(
    "read",
    [
        "p.warpSize",
        "all[i + 1].warpSize",
        "(&p)->warpSize",
        "at::cuda::getCurrentDeviceProperties()->warpSize",
        "context.devices[0].properties().warpSize",
        "get<cudaDeviceProp>(i).warpSize",
    ],
)
def test_the_hosts_read_is_wrapped_whole(read):
    launcher = f"int run(float* x) {{ rows<<<1, 4 * {read}>>>(x); return {read}; }}"
    assert fixed(SUM + KERNEL + launcher).count(f" WARP32_HOST_SIZE({read})") == 2


def test_a_field_of_the_projects_own_is_told_from_the_devices():
    launcher = """struct Shape { int warpSize; };
        void run(float* x, Shape shape, cudaDeviceProp& device) {
          shape.warpSize = device.warpSize;
          rows<<<1, shape.warpSize>>>(x);
        }"""
    after = fixed(SUM + KERNEL + launcher)
    assert "shape.warpSize = WARP32_HOST_SIZE(device.warpSize);" in after and "<<<1, shape.warpSize>>>" in after


def test_a_tree_that_was_renamed_first_is_fixed_too():
    launcher = """void run(float* x) {
          int width;
          hipDeviceGetAttribute(&width, hipDeviceAttributeWarpSize, 0);
          rows<<<1, width>>>(x);
        }"""
    after = fixed("#include <hip/hip_runtime.h>\n" + SUM + KERNEL + launcher)
    assert "warp32_shfl_xor" in after and "warp32_hip_attribute(&width" in after


def test_a_width_that_is_only_printed_stays_true():
    assert not repair_of('void show(cudaDeviceProp p) { printf("%d", p.warpSize); }').changes


def test_a_macro_whose_uses_disagree_is_left():
    source = """#define LANE (threadIdx.x % warpSize)
        __device__ int own(int warpSize) { return LANE; }
        __global__ void k(int* x) { x[LANE] = __shfl_sync(0xffffffff, own(8), 0); }"""
    result = repair_of(source)
    assert not result.changes
    assert reasons(result) == {"the `warpSize` in the macro at a.cu:1 is not the built-in one in all of its uses"}


@pytest.mark.parametrize(
    ("top", "width"),
    [
        ("", "C10_WARP_SIZE"),
        (PORTED, "WIDTH"),
        (PORTED + "struct Traits { static constexpr int kLanes = WIDTH; };\n", "Traits::kLanes"),
        ("", "(threadIdx.x - __lane_id() + 1)"),
    ],
)
def test_what_shares_a_width_with_code_for_the_whole_wave_is_left_and_the_rest_is_not(top, width):
    wide = f"__global__ void wide(float* x) {{ x[threadIdx.x / {width}] = sum(x[threadIdx.x]); }}\n"
    result = repair_of(top + SUM + wide + KERNEL + OTHER)
    after = changed(result)["a.cu"]
    assert SUM in after and "warp32_ballot" in after
    assert all("which follows the wave" in reason for reason in reasons(result)) and reasons(result)


def test_a_launcher_with_the_projects_own_width_holds_its_kernel_back():
    source = PORTED + SUM + KERNEL + "void run(float* x) { rows<<<1, 4 * WIDTH>>>(x); }"
    assert not repair_of(source).changes


def test_a_64_changes_with_its_kernels_only_if_none_of_them_has_built_for_amd():
    source = OWN_WIDTH + SUM + KERNEL.replace("32", "WIDTH")
    assert fixed(source).count("#define WIDTH 32") == 2
    working = "__global__ void works(int* x) { x[threadIdx.x / WIDTH] = __shfl_sync(__activemask(), *x, 0); }"
    assert not repair_of(source + working).changes


def test_a_width_that_is_no_constant_on_amd_becomes_nvidias():
    kernel = "__global__ void k(int* x) { __shared__ int s[WIDTH]; s[threadIdx.x % WIDTH] = *x; *x = s[1]; }"
    assert fixed(OWN_WIDTH.replace("64", "warpSize") + kernel) == OWN_WIDTH.replace("64", "32") + kernel


def test_working_amd_code_is_left_alone():
    source = """#ifdef USE_ROCM
        #define SHUFFLE(v, n) __shfl_xor(v, n)
        #else
        #define SHUFFLE(v, n) __shfl_xor_sync(0xffffffff, v, n)
        #endif
        __global__ void k(float* x) {
          float v = x[threadIdx.x];
          for (int n = warpSize / 2; n; n /= 2) v += SHUFFLE(v, n);
          if (threadIdx.x % warpSize == 0) atomicAdd(x, v);
        }
        """
    after = fixed(source + OTHER)
    assert source.partition("#endif")[2] in after and "warp32_ballot" in after and after.count("warp32_") == 1


def test_a_refusal_of_64_lanes_is_lifted_only_in_a_project_that_does_not_know_of_amd():
    source = """__global__ void k(int* x) { x[threadIdx.x] = 1; }
        void run(int* x, cudaDeviceProp p) { assert(p.warpSize == 32); k<<<1, 64>>>(x); }"""
    assert "WARP32_HOST_SIZE(p.warpSize) == 32" in fixed(source)
    result = repair_of(OWN_WIDTH + source)
    assert not result.changes and "taken as meant" in min(reasons(result))


def test_a_shim_that_only_drops_the_mask_is_gone_past():
    shim = "#ifdef USE_ROCM\n#define __ballot_sync(mask, p) __ballot(p)\n#endif\n"
    after = fixed(shim + OTHER)
    assert shim in after and "warp32_ballot(0xffffffff" in after


def test_a_projects_overloads_are_renamed_with_their_calls_and_still_chosen(toolchains):
    source = """__device__ float4 __shfl_down_sync(unsigned m, float4 v, unsigned n) {
          return make_float4(__shfl_down_sync(m, v.x, n), 0, 0, 0);
        }
        __device__ float4 __shfl_down(float4 v, unsigned n) { return __shfl_down_sync(0xffffffff, v, 1); }
        __global__ void k(float4* x) { *x = __shfl_down(*x, 16); }"""
    result = repair_of(source)
    assert "__shfl" not in changed(result)["a.cu"]
    assert amd_errors(as_one_file(result), ["gfx942"]) == []
    later = '#include "a.cu"\n__global__ void more(float4* x) { *x = __shfl_down_sync(0xffffffff, *x, 1); }'
    assert "warp32_shfl_down" in changed(repair_of(changed(result) | {"b.cu": later}))["b.cu"]


def test_cub_warp_classes_get_their_width():
    source = """#include <cub/cub.cuh>
        __global__ void k(int* x) {
          typedef cub::WarpReduce<int> Sum;
          using Load = cub::WarpLoad<Pair<int, int>, 4>;
          using Narrow = cub::WarpScan<int, 8>;
          __shared__ Sum::TempStorage storage[4];
          x[threadIdx.x / 32] = Sum(storage[threadIdx.x / 32]).Sum(x[threadIdx.x]);
        }"""
    after = fixed(source)
    assert "WarpReduce<int, 32>" in after and "WarpScan<int, 8>" in after
    assert "WarpLoad<Pair<int, int>, 4, cub::WARP_LOAD_DIRECT, 32>" in after


def test_tensor_core_kernels_are_left():
    source = """__global__ void k(float* d, unsigned* a) {
      d[0] = __shfl_sync(0xffffffff, d[0], 0);
      asm("mov.u32 %0, %%laneid;" : "=r"(a[3]));
      asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
          : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a[0]), "r"(a[1]), "r"(a[2]));
    }"""
    result = repair_of(source)
    assert not result.changes
    assert "its kernels use tensor cores, and their port decides the width" in reasons(result)


def test_suppressed_code_is_not_edited_nor_what_shares_its_width():
    source = f"// wavescope: ignore[warp] ported by hand later\n{SUM}{KERNEL}{OTHER}"
    after = fixed(source)
    assert SUM in after and "warp32_ballot" in after


def test_an_entry_limits_the_fix_to_what_it_reaches():
    after = fixed(SUM + KERNEL + OTHER, entries=("other",))
    assert SUM in after and "warp32_ballot" in after


def test_a_helper_that_may_not_be_edited_holds_its_kernel_back():
    kernel = '#include "third_party/sum.cuh"\n' + KERNEL.replace("32", "warpSize")
    result = repair_of({"third_party/sum.cuh": SUM, "a.cu": kernel})
    assert not result.changes
    assert reasons(result) == {"third_party/sum.cuh is another project's code"}
