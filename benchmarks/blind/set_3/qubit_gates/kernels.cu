#include <cuda_runtime.h>

struct Gate {
  int target;
  float m00, m01, m10, m11;
};

__global__ void fused_low_gates(float* amplitude, const Gate* gates, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float a = amplitude[i];
  for (int k = 0; k < count; k++) {
    const Gate g = gates[k];
    const float b = __shfl_xor_sync(0xffffffff, a, 1 << g.target);
    a = i >> g.target & 1 ? g.m10 * b + g.m11 * a : g.m00 * a + g.m01 * b;
  }
  amplitude[i] = a;
}

__global__ void high_gate(float* amplitude, Gate g) {
  const int p = blockIdx.x * blockDim.x + threadIdx.x, low = (1 << g.target) - 1;
  const int i = (p & ~low) << 1 | (p & low), j = i | 1 << g.target;
  const float a = amplitude[i], b = amplitude[j];
  amplitude[i] = g.m00 * a + g.m01 * b;
  amplitude[j] = g.m10 * a + g.m11 * b;
}

// Needs at least 8 qubits, and gates in managed memory.
void run_circuit(float* amplitude, int qubits, const Gate* gates, int count) {
  const int n = 1 << qubits;
  for (int k = 0; k < count;) {
    int run = 0;
    while (k + run < count && gates[k + run].target < 5) run++;
    if (run) fused_low_gates<<<n / 128, 128>>>(amplitude, gates + k, run);
    else high_gate<<<n / 256, 128>>>(amplitude, gates[k]);
    cudaDeviceSynchronize();
    k += run ? run : 1;
  }
}
