#include <cublasXt.h> // expect: library/no-drop-in
#include <nccl.h>

void big_product(size_t n, const float* a, const float* b, float* c, int* devices) {
  const float one = 1, zero = 0;
  cublasXtHandle_t xt; // expect: library/no-drop-in
  cublasXtCreate(&xt); // expect: library/no-drop-in
  cublasXtDeviceSelect(xt, 2, devices); // expect: library/no-drop-in
  cublasXtSgemm(xt, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n); // expect: library/no-drop-in
}

void share(float* c, size_t count, ncclComm_t comm, cudaStream_t stream) {
  ncclAllReduce(c, c, count, ncclFloat, ncclSum, comm, stream);
}
