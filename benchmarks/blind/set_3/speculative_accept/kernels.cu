#include <cuda_runtime.h>

struct Draft {
  const int *proposed, *verified;
  int length;
};

__global__ void accept_kernel(Draft d, int sequences, int* accepted, int* out) {
  const int tid = blockIdx.x * blockDim.x + threadIdx.x;
  const int seq = tid / 32, pos = tid % 32;
  if (seq >= sequences) return;
  int agreed = d.length;
  for (int base = 0; base < d.length; base += 32) {
    const int at = seq * d.length + base + pos;
    const bool wrong = base + pos < d.length && d.proposed[at] != d.verified[at];
    if (__any_sync(0xffffffff, wrong)) {
      agreed = __reduce_min_sync(0xffffffff, wrong ? base + pos : d.length);
      break;
    }
  }
  for (int p = pos; p < d.length; p += 32) out[seq * d.length + p] = p <= agreed ? d.verified[seq * d.length + p] : -1;
  if (pos == 0) accepted[seq] = agreed;
}

void accept_drafts(Draft d, int sequences, int* accepted, int* out, cudaStream_t stream = nullptr) {
  constexpr int kPerBlock = 4;
  const int blocks = (sequences + kPerBlock - 1) / kPerBlock;
  accept_kernel<<<blocks, 32 * kPerBlock, 0, stream>>>(d, sequences, accepted, out);
}
