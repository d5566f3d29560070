#include <cuda_runtime.h>
#include <cfloat>

struct Candidate {
  float score;
  int token;
};

__device__ Candidate better(Candidate a, Candidate b) {
  return b.score > a.score || (b.score == a.score && b.token < a.token) ? b : a;
}

// Picks the next token of each sequence and penalises it for the following step.
__global__ void pick_tokens(float* logits, int batch, int vocab, float penalty, int* tokens) {
  const int seq = blockIdx.x * 4 + (threadIdx.x >> 5), lane = threadIdx.x & 31;
  if (seq >= batch) return;
  float* row = logits + (size_t)seq * vocab;
  Candidate best{-FLT_MAX, 0};
  for (int t = lane; t < vocab; t += 32) best = better(best, {row[t], t});
  for (int d = 16; d; d >>= 1) {
    Candidate other{__shfl_down_sync(~0u, best.score, d), __shfl_down_sync(~0u, best.token, d)};
    best = better(best, other);
  }
  const int winner = __shfl_sync(~0u, best.token, 0);
  if (winner % 32 == lane) {
    row[winner] -= penalty;
    tokens[seq] = winner;
  }
}

void greedy_decode(float* logits, int batch, int vocab, float penalty, int* tokens) {
  pick_tokens<<<(batch + 3) / 4, 128>>>(logits, batch, vocab, penalty, tokens);
}
