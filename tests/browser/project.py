"""A small project with something for every view. The tests audit it, so nothing in its report is made by hand."""

import tempfile
from functools import cache
from pathlib import Path

import wavescope
from support import ROOT, write_tree

REDUCE = """#pragma once
__device__ inline float total(float x) {
  for (int step = 16; step > 0; step /= 2) x += __shfl_down_sync(0xffffffff, x, step);
  return __shfl_sync(0xffffffff, x, 0);
}
"""

NORM = """#include "reduce.cuh"
__global__ void normalise(const float* in, float* out) {
  out[threadIdx.x] = in[threadIdx.x] / total(in[threadIdx.x]);
}
__global__ void count_kept(const int* keep, int* out) {
  unsigned kept = __ballot_sync(0xffffffff, keep[threadIdx.x]);
  if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = __popc(kept);
}
static __global__ void fill(int* p) { p[threadIdx.x] = 1; }
void run_layer(float* a, float* b, int* keep, int* out, cudaStream_t stream) {
  normalise
      <<<4, 128, 0, stream>>>(a, b);
  count_kept<<<1, 128>>>(keep, out);
  fill<<<1, 64>>>(out);
  elsewhere<<<1, 64>>>(out);
}
"""

PACK = """__device__ int widen(int x) { return __vadd4(x, 1); }
__device__ int widen(int x, int y) { return __vsub4(x, y); }
__global__ void pack(int* p) { p[0] = widen(p[1]) + widen(p[2], p[3]); }
__global__ void lane(unsigned* p) {
  asm volatile(
      "{\\n"
      "  .reg .u32 t;\\n"
      "  mov.u32 t, %%laneid;\\n"
      "  mov.u32 %0, t;\\n"
      "}"
      : "=r"(p[0]));
}
__device__ float quick(float x) {
#ifdef __HIP_PLATFORM_AMD__
  return exp2f(x);
#else
  asm("ex2.approx.f32 %0, %1;" : "=f"(x) : "f"(x));
  return x;
#endif
}
__global__ void portable(float* p) { *p = quick(*p); }
__global__ void opaque(int* p) { *p = mystery(*p); }
static __global__ void fill(int* p) { p[threadIdx.x] = 2; }
"""

SORT = """#include <cub/cub.cuh>
__global__ void block_sum(int* p) {
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ typename Reduce::TempStorage storage;
  p[0] = Reduce(storage).Sum(p[threadIdx.x]);
}
__global__ void __cluster_dims__(2, 1, 1) paired(int* p) { p[blockIdx.x] = 0; }
__global__ void early(int* p) { p[blockIdx.x] = 3; }
void start_early(cudaLaunchConfig_t* config, int* p, void* scratch, size_t& bytes) {
  config->gridDim = dim3(7);
  config->blockDim = dim3(96);
  cub::DeviceScan::InclusiveSum(scratch, bytes, p, p, 128);
  cudaLaunchKernelEx(config, early, p);
}
// wavescope: ignore[waiting for the Nightingale contract]
"""

SCALE = """import triton
import triton.language as tl


@triton.jit
def scale(x, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    tl.store(x + at, tl.load(x + at) * 2)
"""

BUILD = """cmake_minimum_required(VERSION 3.24)
project(shop LANGUAGES CXX CUDA)
add_library(shop src/norm.cu src/pack.cu src/sort.cu host/power.cpp)
option(SHOP_EXTRAS "Build the extras" OFF)
if(SHOP_EXTRAS)
  add_library(extras extras/clock.cu)
endif()
"""

FILES = {
    "CMakeLists.txt": BUILD,
    "src/reduce.cuh": REDUCE,
    "src/norm.cu": NORM,
    "src/pack.cu": PACK,
    "src/sort.cu": SORT,
    "host/power.cpp": "#include <nvml.h>\nvoid watts(nvmlDevice_t d, unsigned* w) { nvmlDeviceGetPowerUsage(d, w); }\n",
    "python/scale.py": SCALE,
    "extras/clock.cu": '__global__ void tick(unsigned* p) { asm("mov.u32 %0, %%clock;" : "=r"(*p)); }\n',
}
BALLOT_MENDED = {"src/norm.cu": NORM.replace("__ballot_sync(0xffffffff, keep[threadIdx.x])", "keep[threadIdx.x]")}


def audit_project(changes=(), name="shop", **options):
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder, name), FILES | dict(changes))
        return wavescope.audit(Path(folder, name), jobs=1, cache=False, **options)


@cache
def project():
    return audit_project()


@cache
def sample():
    return wavescope.audit(ROOT / "samples/tinyllm")


def kernel_named(name):
    return next(kernel for kernel in project().kernels if kernel.name == name)
