#include <cuda_runtime.h>
#include <cstdio>
#include <stdexcept>

void verifyDevice(int ordinal)
{
    int simd = 0, sms = 0;
    cudaDeviceGetAttribute(&simd, cudaDevAttrWarpSize, ordinal);
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, ordinal);
    std::printf("%d multiprocessors, %d lanes\n", sms, simd);
    if (sms < 32)
        std::puts("this will be slow");
    if (32 != simd) // expect: warp/size-check
        throw std::runtime_error("unsupported device");
}
