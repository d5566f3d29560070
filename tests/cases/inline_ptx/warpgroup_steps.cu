#include <cstdint>

namespace sm90 {
template <int Pending>
struct Wait {
  static __device__ void run() { asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory"); } // expect: ptx/inline-assembly
};

inline __device__ void arrive(std::uint32_t barrier) {
  asm volatile("mbarrier.arrive" ".shared::cta.b64 _, [%0];" ::"r"(barrier)); // expect: ptx/inline-assembly
}
}  // namespace sm90

__global__ void consumer(std::uint32_t barrier) {
  const char* note = "wgmma.fence.sync.aligned;";
  sm90::Wait<0>::run();
  if (note[0]) sm90::arrive(barrier);
}
