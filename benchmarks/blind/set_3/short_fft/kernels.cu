#include <cuda_runtime.h>

struct Complex {
  float re, im;
  __device__ Complex operator+(Complex o) const { return {re + o.re, im + o.im}; }
  __device__ Complex operator-(Complex o) const { return {re - o.re, im - o.im}; }
  __device__ Complex operator*(Complex o) const { return {re * o.re - im * o.im, re * o.im + im * o.re}; }
};

__device__ Complex partner(Complex v, int bit) {
  return {__shfl_xor_sync(~0u, v.re, bit), __shfl_xor_sync(~0u, v.im, bit)};
}

__global__ void spectrogram(const float* signal, int frames, int hop, float* power) {
  const int lane = threadIdx.x & 31;
  const int frame = blockIdx.x * (blockDim.x >> 5) + (threadIdx.x >> 5);
  const bool live = frame < frames;
  Complex v{live ? signal[frame * hop + lane] : 0.f, 0.f};
  for (int span = 16; span >= 1; span >>= 1) {
    const Complex other = partner(v, span);
    const float angle = -3.14159265f * (lane & (span - 1)) / span;
    v = lane & span ? (other - v) * Complex{cosf(angle), sinf(angle)} : v + other;
  }
  const int bin = __brev(lane) >> 27;
  if (live && bin <= 16) power[frame * 17 + bin] = v.re * v.re + v.im * v.im;
}

int power_spectrogram(const float* signal, int samples, int hop, float* power) {
  if (samples < 32) return 0;
  const int frames = (samples - 32) / hop + 1;
  spectrogram<<<(frames + 7) / 8, 256>>>(signal, frames, hop, power);
  return frames;
}
