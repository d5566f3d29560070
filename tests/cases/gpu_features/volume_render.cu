#include <cuda_runtime.h>

struct Volume { cudaTextureObject_t voxels; const float *texture; };

__device__ float tex(const float *texture, int i) { return texture[i]; }

__global__ void march(Volume v, cudaTextureObject_t palette, float4 *image)
{
    float sum = tex(v.texture, threadIdx.x);
    for (int z = 0; z < 64; z++)
        sum += tex3D<float>(v.voxels, threadIdx.x, blockIdx.x, z); // expect: arch/texture
    image[blockIdx.x * blockDim.x + threadIdx.x] = tex1Dfetch<float4>(palette, (int)sum); // expect: arch/texture
}
