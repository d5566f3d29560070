#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>

enum class Path { Generic, Ampere, Hopper };

Path choose_path(int device, int* blocks) {
  cudaDeviceProp prop;
  cudaGetDeviceProperties(&prop, device);
  if (prop.warpSize != 32) std::abort(); // expect: warp/size-check
  *blocks = prop.multiProcessorCount * 4;
  if (prop.major == 9) return Path::Hopper; // expect: arch/compute-capability
  if (prop.major * 10 + prop.minor >= 80) return Path::Ampere; // expect: arch/compute-capability
  return Path::Generic;
}

struct FileVersion { int major, minor; };

bool readable(const FileVersion& version) {
  return version.major >= 3 || (version.major == 2 && version.minor >= 7);
}
