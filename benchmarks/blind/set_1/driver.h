// Deterministic data and printing for the drivers.
#pragma once
#include <cstdio>
#include <cuda_runtime.h>
#include <initializer_list>
#include <type_traits>

static unsigned draw(unsigned range) {
  static unsigned state = 2463534242u;
  state = state * 1664525u + 1013904223u;
  return (state >> 8) % range;
}

template <class T, class F> T* made(int n, F element) {
  T* p;
  cudaMallocManaged(&p, (n + 1) * sizeof(T));
  for (int i = 0; i < n; i++) p[i] = element(i);
  return p;
}

template <class T> T* zeros(int n) { return made<T>(n, [](int) { return T{}; }); }
template <class T = int> T* ints(int n, int range) { return made<T>(n, [=](int) { return T(draw(range)); }); }

// Sixteenths from 1/16 to 2, so that sums do not depend on their order.
static float* reals(int n) { return made<float>(n, [](int) { return (draw(32) + 1) / 16.f; }); }

// The n + 1 offsets of n rows, each shorter than `limit`.
static int* offsets(int n, int limit) {
  int* p = zeros<int>(n + 1);
  for (int i = 0; i < n; i++) p[i + 1] = p[i] + draw(limit);
  return p;
}

template <class T> void show(const T* p, int n) {
  cudaDeviceSynchronize();
  for (int i = 0; i < n; i++) {
    if constexpr (std::is_floating_point_v<T>) printf("%.7f\n", double(p[i]));
    else printf("%lld\n", (long long)p[i]);
  }
}
