#include <cutlass/gemm/device/gemm.h> // expect: library/no-drop-in

using Row = cutlass::layout::RowMajor; // expect: library/no-drop-in
using Projection = cutlass::gemm::device::Gemm<float, Row, float, Row, float, Row>; // expect: library/no-drop-in

bool project(const float* a, const float* b, float* c, int m, int n, int k, cudaStream_t stream) {
  cudaMemsetAsync(c, 0, sizeof(float) * m * n, stream);
  Projection op; // expect: library/no-drop-in
  Projection::Arguments args({m, n, k}, {a, k}, {b, n}, {c, n}, {c, n}, {1.f, 0.f}); // expect: library/no-drop-in
  return op(args, nullptr, stream) == cutlass::Status::kSuccess; // expect: library/no-drop-in
}
