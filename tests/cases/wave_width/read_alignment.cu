#include <cuda_runtime.h>

#define TID        (blockIdx.x * blockDim.x + threadIdx.x)
#define READ_OF(t) ((t) >> 5) // expect: warp/mixed-width
#define BASE_OF(t) ((t) % warpSize)
#define PACK(c)    (((c) >> 1) & 3)

__global__ void count_mismatches(const char *reads, const char *ref, int len, int *mismatches)
{
	int r = READ_OF(TID); // expect: warp/mixed-width
	int bad = 0;

	for (int i = BASE_OF(TID); i < len; i += warpSize)
		bad += PACK(reads[r * len + i]) != PACK(ref[i]);
	atomicAdd(&mismatches[r], bad);
}
