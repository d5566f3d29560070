#include <cuda_runtime.h>
#include <cstdint>

__device__ __forceinline__ uint32_t prefix_xor(uint32_t m) {
  m ^= m << 1;
  m ^= m << 2;
  m ^= m << 4;
  m ^= m << 8;
  return m ^ m << 16;
}

__device__ bool structural(char c) { return c == '{' || c == '}' || c == ':' || c == ','; }

__global__ void mark_structure(const char* text, const int* doc_start, uint8_t* is_token) {
  const int begin = doc_start[blockIdx.x], end = doc_start[blockIdx.x + 1];
  uint32_t open = 0;
  for (int at = begin; at < end; at += 32) {
    const int i = at + threadIdx.x;
    const char c = i < end ? text[i] : ' ';
    const uint32_t quotes = __ballot_sync(0xffffffff, c == '"');
    const uint32_t inside = prefix_xor(quotes) ^ open;
    if (i < end) is_token[i] = structural(c) && !(inside >> threadIdx.x & 1);
    open = inside >> 31 ? ~0u : 0u;
  }
}

void find_tokens(const char* text, const int* doc_start, int docs, uint8_t* is_token, cudaStream_t stream = 0) {
  if (docs == 0) return;
  mark_structure<<<docs, 32, 0, stream>>>(text, doc_start, is_token);
}
