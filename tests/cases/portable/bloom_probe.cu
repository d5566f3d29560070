#include <cooperative_groups.h>
#include <cstdint>
namespace coop = cooperative_groups;

template <int TileSize>
__global__ void probe(std::uint32_t const* filter, std::uint32_t const* hashes, bool* present) {
  auto const tile = coop::tiled_partition<TileSize>(coop::this_thread_block());
  auto const key  = (blockIdx.x * blockDim.x + threadIdx.x) / TileSize;
  auto const hash = tile.shfl(hashes[key], 0) * (2 * tile.thread_rank() + 1);
  bool const hit  = filter[hash >> 5 & 0xffff] & (1u << (hash & 0x1f));
  bool const all  = tile.all(hit);
  if (tile.thread_rank() == 0) { present[key] = all; }
}

void contains(std::uint32_t const* filter, std::uint32_t const* hashes, bool* present, int keys) {
  probe<32><<<keys / 4, 128>>>(filter, hashes, present);
}
