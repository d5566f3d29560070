#include <cuda_runtime.h>

struct Events {
  const int *user, *time;
  int count;
};

__global__ void count_sessions(Events e, int timeout, int* sessions) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const bool live = i < e.count;
  const int user = live ? e.user[i] : -1, time = live ? e.time[i] : 0;
  int last_user = __shfl_up_sync(0xffffffff, user, 1, 32);
  int last_time = __shfl_up_sync(0xffffffff, time, 1, 32);
  if (threadIdx.x % warpSize == 0) {
    last_user = live && i ? e.user[i - 1] : -1;
    last_time = live && i ? e.time[i - 1] : 0;
  }
  if (live && (user != last_user || time - last_time > timeout)) atomicAdd(sessions + user, 1);
}

// Events are ordered by user, then by time.
cudaError_t sessions_per_user(Events e, int users, int timeout, int* sessions) {
  cudaMemset(sessions, 0, users * sizeof(int));
  if (e.count > 0) {
    const int threads = 256, blocks = (e.count + threads - 1) / threads;
    count_sessions<<<blocks, threads>>>(e, timeout, sessions);
  }
  return cudaGetLastError();
}
