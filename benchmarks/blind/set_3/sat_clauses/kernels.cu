#include <cuda_runtime.h>
#include <cstdint>

struct Formula {
  const int* literals;
  int clauses;
  __device__ bool violated(int c, const uint8_t* assignment) const {
    for (int k = 0; k < 3; k++) {
      const int l = literals[3 * c + k];
      if (assignment[l >> 1] != (l & 1)) return false;
    }
    return true;
  }
};

__global__ void count_violations(Formula f, const uint8_t* assignments, int variables, int* violations) {
  const uint8_t* mine = assignments + blockIdx.y * variables;
  int count = 0;
  for (int c = blockIdx.x * blockDim.x + threadIdx.x; c < f.clauses; c += gridDim.x * blockDim.x) count += f.violated(c, mine);
  count += __shfl_down_sync(0xffffffff, count, 16);
  count += __shfl_down_sync(0xffffffff, count, 8);
  count += __shfl_down_sync(0xffffffff, count, 4);
  count += __shfl_down_sync(0xffffffff, count, 2);
  count += __shfl_down_sync(0xffffffff, count, 1);
  if ((threadIdx.x & (warpSize - 1)) == 0 && count) atomicAdd(violations + blockIdx.y, count);
}

void score_assignments(Formula f, const uint8_t* assignments, int walkers, int variables, int* violations) {
  cudaMemset(violations, 0, walkers * sizeof(int));
  count_violations<<<dim3(2, walkers), 128>>>(f, assignments, variables, violations);
}
