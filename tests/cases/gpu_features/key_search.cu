#include <cuda_runtime.h>

__global__ void try_keys(unsigned long long wanted, unsigned long long *found) {
    unsigned long long key = (unsigned long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (key * 0x9E3779B97F4A7C15ull == wanted) *found = key;
}

void search(unsigned long long wanted, unsigned long long *found) {
    try_keys<<<1 << 20, 256>>>(wanted, found);
    try_keys<<<1 << 26, 1024>>>(wanted, found); // expect: arch/launch-too-large
}
