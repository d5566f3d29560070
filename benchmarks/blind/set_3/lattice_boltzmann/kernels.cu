#include <cuda_runtime.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

__constant__ int kEx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant__ int kEy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};

__device__ float weight(int q) { return q == 0 ? 4.f / 9 : q < 5 ? 1.f / 9 : 1.f / 36; }

__global__ void collide_and_stream(const float* f, float* next, int nx, int ny, float omega) {
  auto site = cg::tiled_partition<16>(cg::this_thread_block());
  const int cell = blockIdx.x * site.meta_group_size() + site.meta_group_rank();
  if (cell >= nx * ny) return;
  const int q = site.thread_rank();
  const bool used = q < 9;
  const float mine = used ? f[cell * 9 + q] : 0.f;
  const int ex = used ? kEx[q] : 0, ey = used ? kEy[q] : 0;
  const float rho = cg::reduce(site, mine, cg::plus<float>());
  const float ux = cg::reduce(site, mine * ex, cg::plus<float>()) / rho;
  const float uy = cg::reduce(site, mine * ey, cg::plus<float>()) / rho;
  if (!used) return;
  const float eu = 3.f * (ex * ux + ey * uy);
  const float equilibrium = weight(q) * rho * (1.f + eu + .5f * eu * eu - 1.5f * (ux * ux + uy * uy));
  const int x = (cell % nx + ex + nx) % nx, y = (cell / nx + ey + ny) % ny;
  next[(y * nx + x) * 9 + q] = mine + omega * (equilibrium - mine);
}

void lbm_step(const float* f, float* next, int nx, int ny, float omega) {
  constexpr int kWarps = 4, kSitesPerBlock = 2 * kWarps;
  collide_and_stream<<<(nx * ny + kSitesPerBlock - 1) / kSitesPerBlock, kWarps * 32>>>(f, next, nx, ny, omega);
}
