#include <cuda_runtime.h>

class Mutex {
    unsigned state;
public:
    __device__ void lock() {
        while (atomicExch(&state, 1u)) // expect: arch/spin-lock
            ;
        __threadfence();
    }
    __device__ void unlock() { __threadfence(); atomicExch(&state, 0u); }
};

struct Account { Mutex guard; volatile double balance; };

__global__ void credit(Account *accounts, const int *to, const double *amount) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    Account &a = accounts[to[i]];
    a.guard.lock();
    a.balance = a.balance + amount[i];
    a.guard.unlock();
}
