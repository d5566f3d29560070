#include <cuda_fp8.h>

using storage_t = __nv_fp8_e4m3; // expect: arch/fp8-format

template <typename T> struct Range;
template <> struct Range<storage_t> { static constexpr float top = 448.f; }; // expect: arch/fp8-format

__global__ void quantize(const float* x, float inv_scale, unsigned char* q)
{
    const float v = fminf(fmaxf(x[threadIdx.x] * inv_scale, -Range<storage_t>::top), Range<storage_t>::top); // expect: arch/fp8-format
    q[threadIdx.x] = __nv_cvt_float_to_fp8(v, __NV_NOSAT, __NV_E4M3); // expect: arch/fp8-format
}

__global__ void quantize_int8(const float* x, float inv_scale, signed char* q)
{
    q[threadIdx.x] = (signed char)fminf(fmaxf(x[threadIdx.x] * inv_scale, -127.f), 127.f);
}
