#include <cuda_pipeline.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h> // expect: arch/cooperative-groups

namespace groups = cooperative_groups;

__device__ float reduce(float a, float b) { return a + b; }

__global__ void stage_and_sum(const float* in, float* out) {
  __shared__ float buffer[128];
  cudaGridDependencySynchronize(); // expect: arch/dependent-launch
  __pipeline_memcpy_async(buffer + threadIdx.x, in + threadIdx.x, sizeof(float)); // expect: arch/async-pipeline
  __pipeline_commit(); // expect: arch/async-pipeline
  __pipeline_wait_prior(0); // expect: arch/async-pipeline
  auto tile = groups::tiled_partition<16>(groups::this_thread_block());
  const float mine = reduce(buffer[threadIdx.x], 1.f);
  out[threadIdx.x] = groups::reduce(tile, mine, groups::plus<float>()); // expect: arch/cooperative-groups
}
