#include <cuda_runtime.h>
#include <cstdint>
#include <cstdio>

static uint64_t host_ticks() {
  uint32_t lo, hi;
  __asm__ __volatile__("rdtsc" : "=a"(lo), "=d"(hi));
  return (static_cast<uint64_t>(hi) << 32) | lo;
}

__global__ void stamp(uint64_t* when, uint32_t* where) {
  uint64_t ns;
  uint32_t sm;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns)); // expect: ptx/inline-assembly
  asm volatile("mov.u32 %0, %%smid;" : "=r"(sm)); // expect: ptx/inline-assembly
  when[2 * blockIdx.x] = ns;
  when[2 * blockIdx.x + 1] = clock64();
  where[blockIdx.x] = sm;
}

void profile(uint64_t* when, uint32_t* where) {
  const uint64_t start = host_ticks();
  stamp<<<64, 1>>>(when, where);
  cudaDeviceSynchronize();
  std::printf("asm volatile(\"mov.u32 %%0, %%%%clock;\") took %llu\n", (unsigned long long)(host_ticks() - start));
}
