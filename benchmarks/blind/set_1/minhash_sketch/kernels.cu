#include <cuda_runtime.h>
#include <cstdint>

constexpr int kHashes = 4;
__constant__ uint32_t kSeeds[kHashes] = {0x1b873593u, 0xcc9e2d51u, 0xe6546b64u, 0x27d4eb2fu};

__device__ inline uint32_t hash_token(uint32_t token, uint32_t seed) {
  uint32_t h = (token + 1) * seed;
  h ^= h >> 15;
  h *= 0x2c1b3c6du;
  return h ^ (h >> 12);
}

// One block per document. An empty document keeps UINT32_MAX in every slot.
__global__ void minhash_kernel(const uint32_t* tokens, const int* doc_start, uint32_t* sketch) {
  const int doc = blockIdx.x;
  for (int h = 0; h < kHashes; ++h) {
    uint32_t least = UINT32_MAX;
    for (int i = doc_start[doc] + threadIdx.x; i < doc_start[doc + 1]; i += blockDim.x)
      least = min(least, hash_token(tokens[i], kSeeds[h]));
    least = __reduce_min_sync(0xffffffff, least);
    if ((threadIdx.x & 31) == 0) atomicMin(&sketch[doc * kHashes + h], least);
  }
}

void minhash(const uint32_t* tokens, const int* doc_start, int docs, uint32_t* sketch, cudaStream_t stream) {
  if (docs <= 0) return;
  cudaMemsetAsync(sketch, 0xff, sizeof(uint32_t) * docs * kHashes, stream);
  minhash_kernel<<<docs, 128, 0, stream>>>(tokens, doc_start, sketch);
}
