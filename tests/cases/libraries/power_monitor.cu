#include <cuda_runtime.h>
#include <nvml.h> // expect: library/no-drop-in
#include <cstdio>

static void cudaReportOrDie(cudaError_t e) {
  if (e != cudaSuccess) std::printf("failed: %s\n", cudaGetErrorString(e));
}

unsigned milliwatts(unsigned index) {
  size_t free_bytes, total_bytes;
  cudaReportOrDie(cudaMemGetInfo(&free_bytes, &total_bytes));
  nvmlDevice_t gpu; // expect: library/no-drop-in
  unsigned power = 0;
  nvmlInit(); // expect: library/no-drop-in
  nvmlDeviceGetHandleByIndex(index, &gpu); // expect: library/no-drop-in
  nvmlDeviceGetPowerUsage(gpu, &power); // expect: library/no-drop-in
  std::puts("nvmlDeviceGetPowerUsage(gpu) done");
  return power;
}
