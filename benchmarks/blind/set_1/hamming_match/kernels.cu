#include <cuda_runtime.h>
#include <climits>
#include <cstdint>

// Binary descriptors of 256 bits, one word per thread.
constexpr int WORDS = 8;

class Octet {
 public:
  __device__ Octet() : rank_(threadIdx.x % WORDS), shift_((threadIdx.x % 32) / WORDS * WORDS) {}
  __device__ int rank() const { return rank_; }
  __device__ int sum(int v) const {
    for (int d = WORDS / 2; d; d /= 2) v += __shfl_xor_sync(0xffffffff, v, d, WORDS);
    return v;
  }
  __device__ bool any(bool flag) const { return (__ballot_sync(0xffffffff, flag) >> shift_) & 0xff; }

 private:
  int rank_, shift_;
};

__global__ void match_kernel(const uint32_t* query, const uint32_t* train, int queries, int trains, int* best) {
  const Octet team;
  const int q = (blockIdx.x * blockDim.x + threadIdx.x) / WORDS;
  const uint32_t word = q < queries ? query[q * WORDS + team.rank()] : 0;
  const bool usable = team.any(word != 0);
  int least = INT_MAX, where = -1;
  for (int t = 0; t < trains; ++t) {
    const int distance = team.sum(__popc(word ^ train[t * WORDS + team.rank()]));
    if (distance < least) least = distance, where = t;
  }
  if (q < queries && team.rank() == 0) best[q] = usable ? where : -1;
}

void match_descriptors(const uint32_t* query, const uint32_t* train, int queries, int trains, int* best) {
  match_kernel<<<(queries * WORDS + 127) / 128, 128>>>(query, train, queries, trains, best);
}
