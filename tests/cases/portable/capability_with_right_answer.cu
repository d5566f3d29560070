#include <cuda_runtime.h>

bool has_bfloat16(int device) {
  cudaDeviceProp prop;
  cudaGetDeviceProperties(&prop, device);
  return prop.major >= 8;
}

bool use_new_backend(int device, bool wanted) {
  cudaDeviceProp prop;
  cudaGetDeviceProperties(&prop, device);
  if (prop.major < 7) return false;
  return wanted;
}
