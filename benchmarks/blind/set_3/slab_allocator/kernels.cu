#include <cuda_runtime.h>
#include <cstdint>

struct Pool {
  const uint32_t* used;
  int words_per_heap, heaps;
};

__device__ unsigned half_warp_mask() { return 0xffffu << (threadIdx.x & 16); }

__global__ void survey(Pool pool, int* free_slots, int* first_free) {
  const int heap = (blockIdx.x * blockDim.x + threadIdx.x) / 16, member = threadIdx.x % 16;
  if (heap >= pool.heaps) return;
  const unsigned team = half_warp_mask();
  unsigned vacant = 0, first = ~0u;
  for (int w = member; w < pool.words_per_heap; w += 16) {
    const uint32_t open = ~pool.used[heap * pool.words_per_heap + w];
    vacant += __popc(open);
    if (open) first = min(first, unsigned(w * 32 + __ffs(open) - 1));
  }
  vacant = __reduce_add_sync(team, vacant);
  first = __reduce_min_sync(team, first);
  if (member == 0) {
    free_slots[heap] = vacant;
    first_free[heap] = (int)first;
  }
}

void survey_heaps(Pool pool, int* free_slots, int* first_free) {
  survey<<<(pool.heaps + 7) / 8, 128>>>(pool, free_slots, first_free);
}
