"""A fixed program prints at 64 and at 32 lanes what the original prints on NVIDIA, and both vendors compile it."""

from pathlib import Path

import pytest

from tests.fix import proving

pytestmark = pytest.mark.usefixtures("toolchains")

WARPS = Path(__file__).with_name("warps.cu").read_text()
# Each statement beside the intrinsic, or the arithmetic, that gives the same on NVIDIA.
LANE_PTX = {
    'asm("mov.u32 %0, %%laneid;" : "=r"(x));': "x = lane;",
    'asm("mov.u32 %0, %lanemask_lt;" : "=r"(x));': "x = (1ull << lane) - 1;",
    'asm("mov.u32 %0, %%lanemask_le;" : "=r"(x));': "x = (2ull << lane) - 1;",
    'asm("mov.u32 %0, %%lanemask_eq;" : "=r"(x));': "x = 1ull << lane;",
    'asm("mov.u32 %0, %%lanemask_gt;" : "=r"(x));': "x = ~0ull << (lane + 1);",
    'asm("mov.u32 %0, %%lanemask_ge;" : "=r"(x));': "x = ~0ull << lane;",
    'asm("add.u32 %0, %1, WARP_SZ;" : "=r"(x) : "r"(warpSize));': "x = 64;",
    'asm("mov.u32 %0, %%tid.x;" : "=r"(x));': "x = threadIdx.x;",
    'if (v & 1) asm("activemask.b32 %0;" : "=r"(x)); else x = 3;': "if (v & 1) x = __activemask(); else x = 3;",
    'asm("shfl.sync.idx.b32 %0, %1, 35, 0x181f, -1;" : "=r"(x) : "r"(v));': "x = __shfl_sync(~0u, v, 35, 8);",
    'asm("shfl.sync.bfly.b32 %0, %1, 16, 31, -1;" : "=r"(x) : "r"(v));': "x = __shfl_xor_sync(~0u, v, 16);",
    'asm("shfl.sync.down.b32 %0, %1, 3, 0x101f, -1;" : "=r"(x) : "r"(v));': "x = __shfl_down_sync(~0u, v, 3, 16);",
    'asm("{ .reg .b32 t; .reg .pred p; shfl.sync.up.b32 t|p, %1, 2, 0, -1; @p add.u32 t, t, %1; mov.u32 %0, t; }"'
    ' : "=r"(x) : "r"(v));': "x = __shfl_up_sync(~0u, v, 2) + (lane >= 2) * v;",
    'asm("{ .reg .pred p; setp.gt.u32 p, %1, 5; vote.sync.ballot.b32 %0, !p, -1; }" : "=r"(x) : "r"(v));': (
        "x = __ballot_sync(~0u, v <= 5);"
    ),
    'asm("{ .reg .pred p; setp.lt.u32 p, %1, 40; vote.sync.uni.pred p, p, -1; selp.u32 %0, 1, 0, p; }"'
    ' : "=r"(x) : "r"(threadIdx.x));': "x = threadIdx.x / 32 != 1;",
    'asm("match.any.sync.b32 %0, %1, -1;" : "=r"(x) : "r"(v));': "x = __match_any_sync(~0u, v);",
    'asm("bar.warp.sync -1; redux.sync.min.s32 %0, %1, -1;" : "=r"(x) : "r"(v - 5));': (
        "x = __reduce_min_sync(~0u, int(v - 5));"
    ),
    'asm("{ .reg .pred p; elect.sync _|p, -1; selp.u32 %0, 1, 0, p; }" : "=r"(x));': "x = lane == 0;",
    "LANE_OF(x);": "x = lane;",
    'x = v; if (v > 99) asm("trap;"); if (v > 99) asm("brkpt;");': "x = v;",
}


def lane_program(statements):
    body = "".join(f"  {each}\n  *out++ = x;\n" for each in statements)
    return f"""#include <cstdio>
#define LANE_OF(result) asm("mov.u32 %0, %%laneid;" : "=r"(result))
__global__ void each(unsigned* out) {{
  unsigned x, lane = threadIdx.x % 32, v = threadIdx.x * 37 % 11;
  out += threadIdx.x * {len(LANE_PTX)};
{body}}}
int main() {{
  unsigned* out;
  cudaMallocManaged(&out, 96 * {len(LANE_PTX)} * sizeof *out);
  each<<<1, 96>>>(out);
  for (int i = 0; i < 96 * {len(LANE_PTX)}; ++i) printf("%u\\n", out[i]);
}}
"""


@pytest.fixture(scope="module")
def on_nvidia(toolchains):
    outcome = proving.run(WARPS, 32)
    assert len(set(outcome.output.split())) > 50
    return outcome


def test_warp_operations_give_the_same_results_and_the_same_ptx(on_nvidia):
    result = proving.repair_of(WARPS, targets=proving.TARGETS)
    mended = proving.as_one_file(result)
    assert result.left == []
    assert proving.run(mended, 64, hip=True) == on_nvidia
    assert proving.run(mended, 32, hip=True) == on_nvidia
    assert proving.amd_errors(mended) == []
    assert proving.ptx(mended) == proving.ptx(WARPS)


def test_ptx_on_lanes_gives_what_its_intrinsics_do():
    mended = proving.as_one_file(proving.repair_of(lane_program(LANE_PTX)))
    expected = proving.run(lane_program(LANE_PTX.values()), 32)
    assert len(set(expected.output.split())) > 100
    assert proving.run(mended, 64, hip=True) == expected
    assert proving.amd_errors(mended, ["gfx942"]) == []


def test_the_forms_for_rocm_6_give_the_same_results(on_nvidia):
    mended = proving.as_one_file(proving.repair_of(WARPS, rocm="6.4"))
    assert "__syncwarp();" not in mended and "__match_any(" not in mended
    assert proving.run(mended, 64, hip=True) == on_nvidia


def test_statements_without_a_result_compile():
    source = """__global__ void k(float* x) {
      asm volatile("nanosleep.u32 100;");
      asm volatile("" : "+f"(x[0]) :: "memory");
    }"""
    assert proving.amd_errors(proving.as_one_file(proving.repair_of(source)), ["gfx942"]) == []


def test_scans_over_a_tile():
    source = """#include <cooperative_groups.h>
    #include <cooperative_groups/scan.h>
    #include <cstdio>
    namespace cg = cooperative_groups;
    __global__ void k(int* out) {
      const auto tile = cg::tiled_partition<16>(cg::this_thread_block());
      out[threadIdx.x] = 100 * cg::inclusive_scan(tile, int(threadIdx.x)) + cg::exclusive_scan(tile, 2);
    }
    int main() {
      int out[64];
      k<<<1, 64>>>(out);
      for (int each : out) printf("%d ", each);
    }"""
    output = proving.run(proving.as_one_file(proving.repair_of(source)), 64, hip=True).output
    assert list(map(int, output.split())) == [100 * sum(range(n - n % 16, n + 1)) + n % 16 * 2 for n in range(64)]
