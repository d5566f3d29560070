#include <cuda_runtime.h>

static inline void relax() {
#if defined(__x86_64__)
    asm volatile("pause" ::: "memory");
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
}

extern int legacy_entry(int) asm("legacy_entry_v2");

__global__ void raise(volatile int *flag) {
#ifdef __AMDGCN__
    asm volatile("s_waitcnt vmcnt(0)");
#endif
    *flag = 1;
    asm volatile("bar.sync 1, 64;"); // expect: ptx/inline-assembly
}

void wait_for(volatile int *flag) {
    raise<<<1, 64>>>(flag);
    while (!*flag) relax();
}
