#include <cuda_runtime.h>

struct Orbit { float mean_anomaly, eccentricity; };

template <class F> __device__ float newton(float x, float tolerance, int limit, F step) {
  bool done = false;
  for (int it = 0; it < limit; it++) {
    if (!done) {
      const float dx = step(x);
      x -= dx;
      done = fabsf(dx) < tolerance;
    }
    if (__all_sync(0xffffffff, done)) break;
  }
  return x;
}

__global__ void kepler(const Orbit* orbits, int n, float tolerance, float* radius) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const Orbit o = orbits[min(i, n - 1)];
  const float e = newton(o.mean_anomaly, tolerance, 40, [&](float x) {
    return (x - o.eccentricity * sinf(x) - o.mean_anomaly) / (1.f - o.eccentricity * cosf(x));
  });
  if (i < n) radius[i] = 1.f - o.eccentricity * cosf(e);
}

void orbital_radii(const Orbit* orbits, int n, float tolerance, float* radius) {
  if (n <= 0) return;
  const int threads = min(256, (n + 31) / 32 * 32);
  kepler<<<(n + threads - 1) / threads, threads>>>(orbits, n, tolerance, radius);
}
