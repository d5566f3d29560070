#include <cuda_runtime.h>
#include <cstdint>

template <class T> struct Plane {
  T* data;
  int width, height;
  __device__ T& at(int x, int y) const { return data[y * width + x]; }
};

__global__ void along_rows(Plane<const uint8_t> in, Plane<int> out) {
  const int y = blockIdx.x * blockDim.y + threadIdx.y;
  if (y >= in.height) return;
  int carry = 0;
  for (int x0 = 0; x0 < in.width; x0 += blockDim.x) {
    const int x = x0 + threadIdx.x;
    int v = x < in.width ? in.at(x, y) : 0;
    for (unsigned d = 1; d < blockDim.x; d <<= 1) {
      const int left = __shfl_up_sync(0xffffffff, v, d);
      if (threadIdx.x >= d) v += left;
    }
    if (x < in.width) out.at(x, y) = v + carry;
    carry += __shfl_sync(0xffffffff, v, blockDim.x - 1);
  }
}

__global__ void along_columns(Plane<int> out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= out.width) return;
  for (int y = 1; y < out.height; y++) out.at(x, y) += out.at(x, y - 1);
}

void integral_image(const uint8_t* pixels, int width, int height, int* sums) {
  const Plane<const uint8_t> in{pixels, width, height};
  const Plane<int> out{sums, width, height};
  along_rows<<<(height + 7) / 8, dim3(32, 8)>>>(in, out);
  along_columns<<<(width + 63) / 64, 64>>>(out);
}
