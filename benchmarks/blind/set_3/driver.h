// Repeatable inputs and printing for the drivers.
#pragma once
#include <algorithm>
#include <cstdio>
#include <cuda_runtime.h>
#include <initializer_list>
#include <type_traits>

inline int pick(int bound) {
  static unsigned long long x = 88172645463325252ull;
  x ^= x << 13, x ^= x >> 7, x ^= x << 17;
  return (x >> 20) % bound;
}

template <class T, class F> T* table(int n, F at) {
  T* data;
  cudaMallocManaged(&data, std::max(n, 1) * sizeof(T));
  for (int i = 0; i < n; i++) data[i] = T(at(i));
  return data;
}

template <class T = int> T* blank(int n) { return table<T>(n, [](int) { return T{}; }); }
template <class T = int> T* below(int n, int bound) { return table<T>(n, [=](int) { return pick(bound); }); }

// Eighths in (0, 2], which add up exactly in any order.
inline float* eighths(int n) { return table<float>(n, [](int) { return (1 + pick(16)) / 8.f; }); }

// Where each of n lists starts, and where the last ends. A list has 1 to `longest` items.
inline int* starts(int n, int longest) {
  int at = 0;
  return table<int>(n + 1, [&](int i) { return i ? at += 1 + pick(longest) : 0; });
}

template <class T> void print(const T* data, int n) {
  cudaDeviceSynchronize();
  for (int i = 0; i < n; i++) {
    if constexpr (std::is_floating_point_v<T>) printf("%.6f\n", double(data[i]));
    else printf("%lld\n", (long long)data[i]);
  }
}

// For output whose order is unspecified.
template <class T> void print_sorted(T* data, int n) {
  cudaDeviceSynchronize();
  std::sort(data, data + n);
  print(data, n);
}
