#include <cuda_runtime.h>

struct Body {
  float x, y, z, mass;
};

__device__ inline Body pass_on(Body b, int from) {
  b.x = __shfl_sync(0xffffffff, b.x, from);
  b.y = __shfl_sync(0xffffffff, b.y, from);
  b.z = __shfl_sync(0xffffffff, b.z, from);
  b.mass = __shfl_sync(0xffffffff, b.mass, from);
  return b;
}

__device__ inline void attract(const Body& me, const Body& other, float softening, float3& a) {
  const float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
  const float inv = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
  const float s = other.mass * inv * inv * inv;
  a.x += s * dx;
  a.y += s * dy;
  a.z += s * dz;
}

__global__ void accelerations(const Body* bodies, float3* acc, int n, float softening) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int lane = threadIdx.x % warpSize;
  const Body me = bodies[min(i, n - 1)];
  float3 a = make_float3(0.f, 0.f, 0.f);
  for (int tile = 0; tile < n; tile += warpSize) {
    Body other = tile + lane < n ? bodies[tile + lane] : Body{0.f, 0.f, 0.f, 0.f};
    for (int k = 0; k < warpSize; ++k) {
      attract(me, other, softening, a);
      other = pass_on(other, (lane + 1) & 0x1f);
    }
  }
  if (i < n) acc[i] = a;
}

void compute_accelerations(const Body* bodies, float3* acc, int n, float softening) {
  accelerations<<<(n + 127) / 128, 128>>>(bodies, acc, n, softening);
}
