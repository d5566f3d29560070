#include <cuda_runtime.h>

enum Gate { kInput, kForget, kCell, kOutput, kGates };

__device__ __forceinline__ float sigmoid(float x) { return 1.f / (1.f + expf(-x)); }

struct GateValues {
  float own;
  __device__ float operator[](Gate g) const { return __shfl_sync(0xffffffff, own, g, kGates); }
};

// Pre-activations are interleaved: four adjacent values belong to one unit.
__global__ void cell_kernel(const float* pre, const float* bias, int units, float* c, float* h) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  const int unit = index / kGates, gate = index % kGates;
  const float x = unit < units ? pre[index] + bias[index] : 0.f;
  const GateValues gates{gate == kCell ? tanhf(x) : sigmoid(x)};
  const float i = gates[kInput], f = gates[kForget];
  const float g = gates[kCell], o = gates[kOutput];
  if (unit < units && gate == kInput) {
    const float next = f * c[unit] + i * g;
    c[unit] = next;
    h[unit] = o * tanhf(next);
  }
}

void lstm_pointwise(const float* pre, const float* bias, int units, float* c, float* h) {
  const int threads = 96;
  const int blocks = (units * kGates + threads - 1) / threads;
  cell_kernel<<<blocks, threads>>>(pre, bias, units, c, h);
}
