#include <cuda_runtime.h>
#include <cstdint>

__device__ __forceinline__ char complement(char base) {
  switch (base) {
    case 'A': return 'T';
    case 'C': return 'G';
    case 'G': return 'C';
    case 'T': return 'A';
    default: return 'N';
  }
}

__global__ void flip_reads(const char* bases, const int* start, int reads, char* out) {
  __shared__ char staging[4][32];
  const int warp = threadIdx.x >> 5, lane = threadIdx.x & 0x1f;
  const int read = blockIdx.x * 4 + warp;
  if (read >= reads) return;
  const int begin = start[read], length = start[read + 1] - begin;
  for (int done = 0; done < length; done += 32) {
    const int take = min(32, length - done);
    if (lane < take) staging[warp][lane] = complement(bases[begin + length - done - take + lane]);
    __syncwarp();
    if (lane < take) out[begin + done + lane] = staging[warp][take - 1 - lane];
    __syncwarp();
  }
}

void reverse_complement(const char* bases, const int* start, int reads, char* out) {
  flip_reads<<<(reads + 3) / 4, 128>>>(bases, start, reads, out);
}
