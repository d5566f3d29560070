#include <cuda_fp16.h>
#include <mma.h> // expect: library/no-drop-in

using namespace nvcuda; // expect: library/no-drop-in

__global__ void gemm_tile(const half* a, const half* b, float* c, int k) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fa; // expect: library/no-drop-in
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> fb; // expect: library/no-drop-in
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc; // expect: library/no-drop-in
  wmma::fill_fragment(acc, 0.f); // expect: library/no-drop-in
  for (int i = 0; i < k; i += 16) {
    wmma::load_matrix_sync(fa, a + i, k); // expect: library/no-drop-in
    wmma::load_matrix_sync(fb, b + i, k); // expect: library/no-drop-in
    wmma::mma_sync(acc, fa, fb, acc); // expect: library/no-drop-in
  }
  wmma::store_matrix_sync(c, acc, 16, wmma::mem_row_major); // expect: library/no-drop-in
}
