#include <cuda_runtime.h>
#include "simd.h"

__global__ void site_action(const float *links, float *action, int sites, int terms) {
  int site = (blockIdx.x * blockDim.x + threadIdx.x) / W;
  if (site >= sites) return;
  for (int t = threadIdx.x % W; t < terms; t += W) atomicAdd(action + site, links[site * terms + t]);
}

void measure(const float *links, float *action, int sites, int terms) {
  site_action<<<(sites * W + 255) / 256, 256>>>(links, action, sites, terms); // expect: warp/host-device-width
}
