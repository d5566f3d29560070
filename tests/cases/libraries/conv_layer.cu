#include <cublas_v2.h>
#include <cudnn.h> // expect: library/no-drop-in

struct ConvLayer {
  cudnnHandle_t dnn; // expect: library/no-drop-in
  cublasHandle_t blas;
  cudnnTensorDescriptor_t in_desc, out_desc; // expect: library/no-drop-in
  cudnnFilterDescriptor_t filter; // expect: library/no-drop-in
  cudnnConvolutionDescriptor_t conv; // expect: library/no-drop-in

  void init(cudaStream_t stream) {
    cudnnCreate(&dnn); // expect: library/no-drop-in
    cublasCreate(&blas);
    cublasSetStream(blas, stream);
  }

  void forward(const float* x, const float* w, const float* fc, float* y, float* z, int n) {
    const float one = 1.f, zero = 0.f;
    cudnnConvolutionForward(dnn, &one, in_desc, x, filter, w, conv, CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM, nullptr, 0, &zero, out_desc, y); // expect: library/no-drop-in
    cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, fc, n, y, n, &zero, z, n);
  }
};
