#include <cuda_runtime.h>
#include <climits>
#include <cstdint>

struct Frame {
  const uint8_t* luma;
  int width, height;
  __device__ int at(int x, int y) const { return luma[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)]; }
};

template <int Radius> __global__ void full_search(Frame now, Frame before, int blocks_x, int blocks, int* vectors) {
  constexpr int kSide = 2 * Radius + 1;
  const int block = blockIdx.x * blockDim.y + threadIdx.y;
  if (block >= blocks) return;
  const int x0 = block % blocks_x * 4, y0 = block / blocks_x * 4;
  int best = INT_MAX;
  for (int c = threadIdx.x; c < kSide * kSide; c += 32) {
    const int dx = c % kSide - Radius, dy = c / kSide - Radius;
    int sad = 0;
    for (int p = 0; p < 16; p++) {
      const int x = x0 + p % 4, y = y0 + p / 4;
      sad += abs(now.at(x, y) - before.at(x + dx, y + dy));
    }
    best = min(best, sad << 8 | c);
  }
#pragma unroll
  for (int d = 16; d; d >>= 1) best = min(best, __shfl_down_sync(0xffffffff, best, d));
  if (threadIdx.x == 0) vectors[block] = best & 255;
}

void estimate_motion(Frame now, Frame before, int* vectors) {
  const int blocks_x = now.width / 4, blocks = blocks_x * (now.height / 4);
  full_search<3><<<(blocks + 3) / 4, dim3(32, 4)>>>(now, before, blocks_x, blocks, vectors);
}
