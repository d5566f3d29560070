#include <cuda_runtime.h>
#ifndef __HIP_PLATFORM_AMD__
#include <cudnn.h>
#endif

struct cudaArena { char *base; size_t used; };

static void *cudaArenaTake(cudaArena *arena, size_t bytes) { return arena->base + (arena->used += bytes) - bytes; }
static int nppCount(int particles, int cells) { return particles / cells; }

size_t prepare(cudaArena *arena, int particles, int cells) {
    void *p = cudaArenaTake(arena, nppCount(particles, cells));
    cudaMemset(p, 0, nppCount(particles, cells));
#ifndef __HIP_PLATFORM_AMD__
    return cudnnGetVersion();
#else
    return 0;
#endif
}
