#include <cuda_runtime.h>
#include <cfloat>

#define MAX_STATES 32
#define SEQS_PER_BLOCK 2

struct Model {
  const float* transition;
  const float* emission;
  int states, symbols;
};

__device__ float advance(const Model& m, float cost, int state, int symbol) {
  float best = FLT_MAX;
  for (int from = 0; from < m.states; ++from) {
    const float before = __shfl_sync(0xffffffff, cost, from);
    best = fminf(best, before + m.transition[from * m.states + state]);
  }
  return best + m.emission[state * m.symbols + symbol];
}

__global__ void viterbi(Model m, const int* observed, int count, int steps, float* costs) {
  const int seq = blockIdx.x * SEQS_PER_BLOCK + threadIdx.y;
  if (seq >= count) return;
  const int state = min((int)threadIdx.x, m.states - 1);
  float cost = 0.f;
  for (int t = 0; t < steps; ++t) cost = advance(m, cost, state, observed[seq * steps + t]);
  if (threadIdx.x < m.states) costs[seq * m.states + state] = cost;
}

void viterbi_costs(Model m, const int* observed, int count, int steps, float* costs) {
  const dim3 block(MAX_STATES, SEQS_PER_BLOCK);
  viterbi<<<(count + SEQS_PER_BLOCK - 1) / SEQS_PER_BLOCK, block>>>(m, observed, count, steps, costs);
}
