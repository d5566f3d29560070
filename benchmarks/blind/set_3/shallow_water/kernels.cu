#include <cuda_runtime.h>

struct State { float mass, momentum; };

__device__ State flux(State s, float g) { return {s.momentum, s.momentum * s.momentum / s.mass + .5f * g * s.mass * s.mass}; }

__device__ State rusanov(State l, State r, float g) {
  const State a = flux(l, g), b = flux(r, g);
  const float speed = fmaxf(fabsf(l.momentum / l.mass) + sqrtf(g * l.mass), fabsf(r.momentum / r.mass) + sqrtf(g * r.mass));
  return {.5f * (a.mass + b.mass - speed * (r.mass - l.mass)), .5f * (a.momentum + b.momentum - speed * (r.momentum - l.momentum))};
}

constexpr int kInterior = 30;

__global__ void update(const State* in, State* out, int n, float g, float ratio) {
  const int warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  const int cell = warp * kInterior + lane - 1;
  const State me = in[min(max(cell, 0), n - 1)];
  const State right{__shfl_down_sync(~0u, me.mass, 1), __shfl_down_sync(~0u, me.momentum, 1)};
  const State east = rusanov(me, right, g);
  const State west{__shfl_up_sync(~0u, east.mass, 1), __shfl_up_sync(~0u, east.momentum, 1)};
  if (lane == 0 || lane > kInterior || cell >= n) return;
  out[cell] = {me.mass - ratio * (east.mass - west.mass), me.momentum - ratio * (east.momentum - west.momentum)};
}

void channel_step(const State* in, State* out, int n, float g, float ratio) {
  const int warps = (n + kInterior - 1) / kInterior;
  update<<<(warps + 3) / 4, 128>>>(in, out, n, g, ratio);
}
