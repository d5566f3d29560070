#include <cuda_runtime.h>

struct Grid {
  int nx, ny;
  float courant2;
  __device__ float read(const float* u, int x, int y) const {
    return x >= 0 && x < nx && y >= 0 && y < ny ? u[y * nx + x] : 0.f;
  }
};

constexpr int kTileX = 16, kTileY = 8;

__global__ void leapfrog(Grid g, const float* now, float* other) {
  const int x = blockIdx.x * kTileX + threadIdx.x, y = blockIdx.y * kTileY + threadIdx.y;
  const float centre = g.read(now, x, y);
  float west = __shfl_up_sync(0xffffffff, centre, 1);
  float east = __shfl_down_sync(0xffffffff, centre, 1);
  if (threadIdx.x == 0) west = g.read(now, x - 1, y);
  if (threadIdx.x == kTileX - 1) east = g.read(now, x + 1, y);
  const float twin = __shfl_xor_sync(0xffffffff, centre, kTileX);
  const float outer = g.read(now, x, threadIdx.y & 1 ? y + 1 : y - 1);
  if (x >= g.nx || y >= g.ny) return;
  float& cell = other[y * g.nx + x];
  cell = 2.f * centre - cell + g.courant2 * (west + east + twin + outer - 4.f * centre);
}

void wave_step(Grid g, const float* now, float* other) {
  const dim3 blocks((g.nx + kTileX - 1) / kTileX, (g.ny + kTileY - 1) / kTileY);
  leapfrog<<<blocks, dim3(kTileX, kTileY)>>>(g, now, other);
}
