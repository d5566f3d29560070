#include <cuda_runtime.h>
#include <cstdio>

enum Backend { PLAIN, TMA };
struct Release { int major; int minor; };

static int sm_version(int dev)
{
    int hi = 0, lo = 0;
    cudaDeviceGetAttribute(&hi, cudaDevAttrComputeCapabilityMajor, dev);
    cudaDeviceGetAttribute(&lo, cudaDevAttrComputeCapabilityMinor, dev);
    return 10 * hi + lo;
}

Backend pick(int dev, Release plugin)
{
    const int sm = sm_version(dev);
    printf("device %d is sm_%d\n", dev, sm);
    if (plugin.major < 2)
        return PLAIN;
    return sm >= 90 ? TMA : PLAIN; // expect: arch/compute-capability
}
