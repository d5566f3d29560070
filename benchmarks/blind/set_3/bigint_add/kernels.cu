#include <cuda_runtime.h>
#include <cstdint>

template <int Limbs> struct Group {
  static_assert(Limbs <= 16, "carries are resolved in one word");
  int limb, shift;
  __device__ Group() : limb(threadIdx.x % Limbs), shift(threadIdx.x % 32 / Limbs * Limbs) {}
  __device__ uint32_t vote(bool p) const { return (__ballot_sync(0xffffffff, p) >> shift) & ((1u << Limbs) - 1); }
};

template <int Limbs> __global__ void add_kernel(const uint32_t* a, const uint32_t* b, int count, uint32_t* sum, uint8_t* overflow) {
  const Group<Limbs> g;
  const int i = blockIdx.x * blockDim.x + threadIdx.x, number = i / Limbs;
  const bool live = number < count;
  const uint32_t x = live ? a[i] : 0, s = x + (live ? b[i] : 0);
  const uint32_t generate = g.vote(s < x), propagate = g.vote(s == 0xffffffffu);
  const uint32_t carries = ((generate << 1) + propagate) ^ propagate;
  if (!live) return;
  sum[i] = s + (carries >> g.limb & 1);
  if (g.limb == 0) overflow[number] = carries >> Limbs & 1;
}

bool add_numbers(int bits, const uint32_t* a, const uint32_t* b, int count, uint32_t* sum, uint8_t* overflow) {
  const int blocks = (count * (bits / 32) + 127) / 128;
  switch (bits) {
    case 256: add_kernel<8><<<blocks, 128>>>(a, b, count, sum, overflow); return true;
    case 512: add_kernel<16><<<blocks, 128>>>(a, b, count, sum, overflow); return true;
    default: return false;
  }
}
