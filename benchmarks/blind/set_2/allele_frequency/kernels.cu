#include <cuda_runtime.h>
#include <cstdint>

#if defined(__HIP_PLATFORM_AMD__)
#define LANES 64
#define VOTE_COUNT(p) __popcll(__ballot(p))
#else
#define LANES 32
#define VOTE_COUNT(p) __popc(__ballot_sync(0xffffffffu, p))
#endif

enum Genotype : uint8_t { kReference, kHeterozygous, kAlternate, kMissing };

__global__ void frequency_kernel(const uint8_t* genotypes, int variants, int samples, float* frequency) {
  const int variant = blockIdx.x * blockDim.y + threadIdx.y;
  if (variant >= variants) return;
  int alleles = 0, called = 0;
  for (int first = 0; first < samples; first += LANES) {
    const int s = first + threadIdx.x;
    const uint8_t g = s < samples ? genotypes[variant * samples + s] : (uint8_t)kMissing;
    alleles += VOTE_COUNT(g == kHeterozygous);
    alleles += 2 * VOTE_COUNT(g == kAlternate);
    called += VOTE_COUNT(g != kMissing);
  }
  if (threadIdx.x == 0) frequency[variant] = called ? alleles / (2.f * called) : 0.f;
}

void allele_frequencies(const uint8_t* genotypes, int variants, int samples, float* frequency) {
  const dim3 block(LANES, 256 / LANES);
  frequency_kernel<<<(variants + block.y - 1) / block.y, block>>>(genotypes, variants, samples, frequency);
}
