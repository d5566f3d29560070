#include <cuda_runtime.h>
#include <nvshmem.h> // expect: library/no-drop-in

__global__ void push_halo(float *remote, const float *edge, int peer) {
    nvshmem_float_p(remote + threadIdx.x, edge[threadIdx.x], peer); // expect: library/no-drop-in
}

void exchange(float *remote, const float *edge, int peer, cudaEvent_t done) {
    push_halo<<<1, 256>>>(remote, edge, peer);
    cudaEventRecord(done, 0);
    cudaEventSynchronize(done);
    nvshmem_barrier_all(); // expect: library/no-drop-in
}
