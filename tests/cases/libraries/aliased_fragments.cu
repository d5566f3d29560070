#include <mma.h> // expect: library/no-drop-in

namespace tc = nvcuda::wmma; // expect: library/no-drop-in
using tc::fill_fragment; // expect: library/no-drop-in

namespace cpu { inline __device__ void mma_sync(float& d, float a, float b) { d += a * b; } }

__global__ void zero_tile(float* c) {
  tc::fragment<tc::accumulator, 16, 16, 16, float> acc; // expect: library/no-drop-in
  fill_fragment(acc, 0.f); // expect: library/no-drop-in
  tc::store_matrix_sync(c, acc, 16, tc::mem_col_major); // expect: library/no-drop-in
}

__global__ void scalar_tile(float* c, const float* a) {
  cpu::mma_sync(c[threadIdx.x], a[threadIdx.x], 2.f);
}
