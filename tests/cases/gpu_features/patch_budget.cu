#include <cuda_runtime.h>
#include <functional>

template <unsigned kThreads>
struct Plan {
  unsigned blocks = 0;
  size_t scratch = 0;
};

class Mesh {
 public:
  template <unsigned kThreads>
  void plan(Plan<kThreads>& out, std::function<size_t(int)> extra) const {
    out.blocks = patches_;
    out.scratch = capacity_ * sizeof(int);
    out.scratch += extra(capacity_);
    out.scratch = 80 * 1024; // expect: arch/shared-memory-limit
    if (with_degrees_) out.scratch += capacity_;
  }

 private:
  int patches_ = 0, capacity_ = 0;
  bool with_degrees_ = false;
};

__global__ void flip_edges(int* edges) {
  extern __shared__ int scratch[];
  scratch[threadIdx.x] = edges[blockIdx.x * blockDim.x + threadIdx.x];
  __syncthreads();
  edges[blockIdx.x * blockDim.x + threadIdx.x] = scratch[threadIdx.x ^ 1];
}

void flip(const Mesh& mesh, int* edges) {
  Plan<256> plan;
  mesh.plan(plan, [](int n) { return size_t(n) * 2; });
  cudaFuncSetAttribute((const void*)flip_edges, cudaFuncAttributeMaxDynamicSharedMemorySize, int(plan.scratch));
  flip_edges<<<plan.blocks, 256, plan.scratch>>>(edges); // expect: arch/shared-memory-limit
}
