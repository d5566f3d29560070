#include <cuda_runtime.h>

using mask_t = unsigned long long;

static int device_lanes() {
  int device = 0, lanes = 0;
  cudaGetDevice(&device);
  cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, device);
  return lanes;
}

__global__ void collapse(const int* path, int utterances, int frames, int blank_id, int* tokens, int* lengths) {
  const int u = blockIdx.x * blockDim.y + threadIdx.y, lane = threadIdx.x;
  if (u >= utterances) return;
  const mask_t earlier = (1u << lane) - 1;
  int written = 0, last = blank_id;
  for (int t0 = 0; t0 < frames; t0 += warpSize) {
    const int id = t0 + lane < frames ? path[u * frames + t0 + lane] : blank_id;
    int previous = __shfl_up_sync(0xffffffff, id, 1);
    if (lane == 0) previous = last;
    const bool emit = id != blank_id && id != previous;
    const mask_t emitting = __ballot_sync(0xffffffff, emit);
    if (emit) tokens[u * frames + written + __popcll(emitting & earlier)] = id;
    written += __popcll(emitting);
    last = __shfl_sync(0xffffffff, id, warpSize - 1);
  }
  if (lane == 0) lengths[u] = written;
}

void ctc_collapse(const int* path, int utterances, int frames, int blank_id, int* tokens, int* lengths) {
  collapse<<<(utterances + 1) / 2, dim3(device_lanes(), 2)>>>(path, utterances, frames, blank_id, tokens, lengths);
}
