#include <cuda_runtime.h>

constexpr int kChunk = 256;

__device__ inline int rank_in_warp(unsigned long long votes, int lane) { return __popcll(votes & ((1ull << lane) - 1)); }

__global__ void count_newlines(const char* text, int n, int* per_chunk) {
  const int i = blockIdx.x * kChunk + threadIdx.x;
  const int total = __syncthreads_count(i < n && text[i] == '\n');
  if (threadIdx.x == 0) per_chunk[blockIdx.x] = total;
}

__global__ void write_line_starts(const char* text, int n, const int* per_chunk, int* starts) {
  __shared__ int per_warp[kChunk / 32];
  const int i = blockIdx.x * kChunk + threadIdx.x;
  const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  const bool newline = i < n && text[i] == '\n';
  const auto votes = __ballot_sync(0xffffffff, newline);
  if (lane == 0) per_warp[warp] = __popcll(votes);
  __syncthreads();
  if (!newline) return;
  int line = rank_in_warp(votes, lane);
  for (int w = 0; w < warp; ++w) line += per_warp[w];
  for (int c = 0; c < (int)blockIdx.x; ++c) line += per_chunk[c];
  starts[line] = i + 1;
}

void index_lines(const char* text, int n, int* per_chunk, int* starts) {
  const int chunks = (n + kChunk - 1) / kChunk;
  count_newlines<<<chunks, kChunk>>>(text, n, per_chunk);
  write_line_starts<<<chunks, kChunk>>>(text, n, per_chunk, starts);
}
