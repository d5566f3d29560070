#include <cuda_runtime.h>
#include <cstdint>
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

struct Clip {
  const int16_t* samples;
  int frames, frame_length;
};

template <unsigned Width> __device__ int loudest(const cg::thread_block_tile<Width>& tile, int level) {
  for (unsigned m = tile.size() / 2; m; m /= 2) level = max(level, tile.shfl_xor(level, m));
  return level;
}

__global__ void peak_kernel(Clip clip, int* peaks) {
  const auto block = cg::this_thread_block();
  const cg::thread_block_tile<32> tile = cg::tiled_partition<32>(block);
  const int frames_per_block = block.size() / warpSize;
  const int frame = blockIdx.x * frames_per_block + block.thread_rank() / warpSize;
  if (frame >= clip.frames) return;
  int level = 0;
  for (int i = tile.thread_rank(); i < clip.frame_length; i += tile.size())
    level = max(level, abs((int)clip.samples[frame * clip.frame_length + i]));
  level = loudest(tile, level);
  if (tile.thread_rank() == 0) peaks[frame] = level;
}

void frame_peaks(Clip clip, int* peaks) {
  constexpr int tiles = 4;
  peak_kernel<<<(clip.frames + tiles - 1) / tiles, tiles * 32>>>(clip, peaks);
}
