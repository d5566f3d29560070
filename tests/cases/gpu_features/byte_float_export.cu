#include <cuda_runtime.h>

enum class Encoding { kOcp, kFnuz };

// HIP's host pass offers both encodings, while the pass for gfx942 offers only FNUZ.
#if defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_fp8.h>
#if HIP_FP8_TYPE_OCP // expect: arch/fp8-format
using Byte8 = __hip_fp8_e4m3;
constexpr Encoding kEncoding = Encoding::kOcp;
#else
using Byte8 = __hip_fp8_e4m3_fnuz;
constexpr Encoding kEncoding = Encoding::kFnuz;
#endif
constexpr float kLargest = 240.f;
#else
#include <cuda_fp8.h>
using Byte8 = __nv_fp8_e4m3;
constexpr Encoding kEncoding = Encoding::kOcp;
constexpr float kLargest = 448.f;
#endif

__global__ void narrow(const float* x, void* out, float peak, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) static_cast<Byte8*>(out)[i] = Byte8(x[i] * kLargest / peak);
}

// The caller decodes the bytes as the result says.
Encoding export_bytes(const float* x, void* out, float peak, int n) {
  narrow<<<(n + 255) / 256, 256>>>(x, out, peak, n);
  return kEncoding;
}
