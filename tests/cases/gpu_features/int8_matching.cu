#include <cuda_runtime.h>

__global__ void match_blocks(const unsigned* left, const unsigned* right, int* cost, int words) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int dot = 0;
  unsigned distance = 0;
  for (int w = 0; w < words; ++w) {
    const unsigned a = __ldg(&left[i * words + w]);
    const unsigned b = __byte_perm(right[w], 0, 0x0123);
    const unsigned centered = __vsubss4(a, 0x08080808u); // expect: arch/missing-intrinsic
    dot = __dp4a((int)centered, (int)b, dot); // expect: arch/missing-intrinsic
    distance += __vsadu4(a, b); // expect: arch/missing-intrinsic
  }
  cost[i] = (int)distance - dot;
}
