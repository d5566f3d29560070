#include <cuda_runtime.h>
#include <cstdint>

#define COMMIT_COPIES() asm volatile("cp.async.commit_group;") // expect: ptx/inline-assembly

__global__ void tile_product(const uint4* a, const uint32_t* b, float* c) {
  __shared__ uint4 stage[32];
  const uint32_t dst = static_cast<uint32_t>(__cvta_generic_to_shared(&stage[threadIdx.x])); // expect: arch/missing-intrinsic
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(dst), "l"(a + threadIdx.x)); // expect: ptx/inline-assembly
  COMMIT_COPIES(); // expect: ptx/inline-assembly
  asm volatile("cp.async.wait_group 0;" ::: "memory"); // expect: ptx/inline-assembly
  __syncthreads();
  uint32_t a0, a1;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];" : "=r"(a0), "=r"(a1) : "r"(dst)); // expect: ptx/inline-assembly
  float d[4] = {};
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a0), "r"(a1), "r"(b[threadIdx.x])); // expect: ptx/inline-assembly
  asm volatile("" ::: "memory");
  for (int k = 0; k < 4; ++k) c[threadIdx.x * 4 + k] = d[k];
}
