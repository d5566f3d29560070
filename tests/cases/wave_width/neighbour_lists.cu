#include <cuda_runtime.h>

struct Layout { int lanes; int atoms; };

__global__ void clear_lists(int* lists, Layout layout, int capacity) {
  const int atom = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  if (atom >= layout.atoms) return;
  for (int j = threadIdx.x % layout.lanes; j < capacity; j += warpSize) lists[atom * capacity + j] = -1; // expect: warp/mixed-width
}

void reset(int* lists, int atoms, int capacity, const cudaDeviceProp& gpu) {
  Layout layout;
  layout.lanes = 32; // expect: warp/mixed-width
  layout.atoms = atoms;
  clear_lists<<<atoms, gpu.warpSize>>>(lists, layout, capacity);
}
