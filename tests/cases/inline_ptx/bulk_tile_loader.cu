#include <cuda.h>
#include <cuda_runtime.h>
#include <cstdint>

__global__ void prefetch_tile(const __grid_constant__ CUtensorMap map, int x, int y) { // expect: arch/nvcc-attribute, library/missing-api
  asm volatile("cp.async.bulk.prefetch.tensor.2d.L2.global [%0, {%1, %2}];" ::"l"(&map), "r"(x), "r"(y) : "memory"); // expect: ptx/inline-assembly
  asm volatile("fence.proxy.async;"); // expect: ptx/inline-assembly
}

void describe(CUtensorMap* map, float** base, cuuint64_t rows, cuuint64_t cols) { // expect: library/missing-api
  cudaMalloc(base, rows * cols * sizeof(float));
  const cuuint64_t shape[2] = {cols, rows}, pitch[1] = {cols * sizeof(float)};
  const uint32_t box[2] = {32, 32}, step[2] = {1, 1};
  cuTensorMapEncodeTiled(map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, *base, shape, pitch, box, step, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE); // expect: library/missing-api
}
