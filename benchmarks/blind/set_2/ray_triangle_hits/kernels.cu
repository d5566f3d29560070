#include <cuda_runtime.h>

struct Ray {
  float x, y;  // cast along +z
};

struct Triangle {
  float2 a, b, c;
  float z;
};

__device__ float side(float2 p, float2 q, Ray r) { return (q.x - p.x) * (r.y - p.y) - (q.y - p.y) * (r.x - p.x); }

// Warps fetch batches of rays until none is left.
__global__ void trace(const Ray* rays, int n, const Triangle* mesh, int faces, int* cursor, int* hit) {
  const int lane = threadIdx.x % warpSize;
  for (;;) {
    int batch = 0;
    if (lane == 0) batch = atomicAdd(cursor, 32);
    batch = __shfl_sync(0xffffffff, batch, 0);
    if (batch >= n) return;
    const int i = batch + lane;
    if (i < n)
      for (int f = 0; f < faces; f++) {
        const Triangle t = mesh[f];
        if (t.z > 0 && side(t.a, t.b, rays[i]) >= 0 && side(t.b, t.c, rays[i]) >= 0 && side(t.c, t.a, rays[i]) >= 0)
          atomicAdd(hit + f, 1);
      }
  }
}

void count_hits(const Ray* rays, int n, const Triangle* mesh, int faces, int* cursor, int* hit) {
  cudaMemset(cursor, 0, sizeof(int));
  trace<<<2, 128>>>(rays, n, mesh, faces, cursor, hit);
}
