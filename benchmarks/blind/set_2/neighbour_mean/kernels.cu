#include <cuda_runtime.h>

// Mean aggregation for a graph convolution.
template <int Lanes>
__global__ void aggregate(const int* first, const int* neighbour, const float* features, int n, int dim, float* out) {
  const int v = blockIdx.x * blockDim.y + threadIdx.y;
  if (v >= n) return;
  const int begin = first[v], end = first[v + 1];
  for (int f0 = 0; f0 < dim; f0 += Lanes) {
    const int f = f0 + threadIdx.x;
    float sum = 0.f;
    for (int base = begin; base < end; base += Lanes) {
      const int mine = base + threadIdx.x < end ? neighbour[base + threadIdx.x] : 0;
      for (int k = 0; k < min(Lanes, end - base); k++) {
        const int u = __shfl_sync(0xffffffff, mine, k);
        if (f < dim) sum += features[u * dim + f];
      }
    }
    if (f < dim) out[v * dim + f] = sum / max(end - begin, 1);
  }
}

template <int Lanes = 32, int Rows = 4, class... Args> static void run(int n, Args... args) {
  aggregate<Lanes><<<(n + Rows - 1) / Rows, dim3(Lanes, Rows)>>>(args...);
}

void neighbour_mean(const int* first, const int* neighbour, const float* features, int n, int dim, float* out) {
  if (n <= 0 || dim <= 0) return;
  run(n, first, neighbour, features, n, dim, out);
}
