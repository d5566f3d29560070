#include <cuda_runtime.h>
#include <cstdint>

constexpr int kCentroids = 32;

// A look-up table with one entry in a register of each lane.
class RegisterTable {
 public:
  __device__ explicit RegisterTable(const float* entries) : entry_(entries[threadIdx.x % kCentroids]) {}
  __device__ float operator()(int code) const { return __shfl_sync(0xffffffffu, entry_, code); }

 private:
  float entry_;
};

__global__ void scan_codes(const float* tables, const uint8_t* codes, int n, int parts, float* out) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  float distance = 0.f;
  for (int p = 0; p < parts; p++) {
    const RegisterTable lookup(tables + p * kCentroids);
    const int code = id < n ? codes[p * n + id] & (kCentroids - 1) : 0;
    distance += lookup(code);
  }
  if (id < n) out[id] = distance;
}

void pq_distances(const float* tables, const uint8_t* codes, int n, int parts, float* out) {
  if (n == 0) return;
  scan_codes<<<(n + 127) / 128, 128>>>(tables, codes, n, parts, out);
}
