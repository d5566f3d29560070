#include <cuda_runtime.h>

struct SearchConfig {
  int dim;
  int lanes;
  int rows_per_block;
};

__constant__ SearchConfig c_config;

#define FOLD(v, d) v += __shfl_down_sync(0xffffffff, v, d)
#define FOLD_ALL(v) FOLD(v, 16); FOLD(v, 8); FOLD(v, 4); FOLD(v, 2); FOLD(v, 1)

__global__ void cosine_kernel(const float* base, const float* query, float* scores, int rows) {
  const int lane = threadIdx.x % c_config.lanes;
  const int row = blockIdx.x * c_config.rows_per_block + threadIdx.x / c_config.lanes;
  if (row >= rows) return;
  float ab = 0.f, aa = 0.f, bb = 0.f;
  for (int d = lane; d < c_config.dim; d += c_config.lanes) {
    const float a = base[row * c_config.dim + d], b = query[d];
    ab += a * b;
    aa += a * a;
    bb += b * b;
  }
  FOLD_ALL(ab);
  FOLD_ALL(aa);
  FOLD_ALL(bb);
  if (lane == 0) scores[row] = ab * rsqrtf(aa * bb);
}

void cosine_scores(const float* base, const float* query, float* scores, int rows, int dim) {
  cudaDeviceProp prop;
  cudaGetDeviceProperties(&prop, 0);
  const SearchConfig config{dim, prop.warpSize, 256 / prop.warpSize};
  cudaMemcpyToSymbol(c_config, &config, sizeof config);
  cosine_kernel<<<(rows + config.rows_per_block - 1) / config.rows_per_block, 256>>>(base, query, scores, rows);
}
