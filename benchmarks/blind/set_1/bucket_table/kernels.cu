#include <cuda_runtime.h>
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

constexpr int kEmpty = -1;

struct TableRef {
  const int* keys;
  const int* values;
  int buckets;
};

template <unsigned BucketSize> __device__ int probe(cg::thread_block_tile<BucketSize> tile, TableRef table, int key) {
  int bucket = key % table.buckets;
  for (int tries = 0; tries < table.buckets; ++tries) {
    const int slot = bucket * BucketSize + tile.thread_rank();
    const int stored = table.keys[slot];
    const unsigned hits = tile.ballot(stored == key);
    if (hits) return tile.shfl(table.values[slot], __ffs(hits) - 1);
    if (tile.any(stored == kEmpty)) break;
    bucket = (bucket + 1) % table.buckets;
  }
  return kEmpty;
}

template <unsigned BucketSize> __global__ void find_kernel(TableRef table, const int* queries, int* results, int n) {
  auto tile = cg::tiled_partition<BucketSize>(cg::this_thread_block());
  const int q = blockIdx.x * tile.meta_group_size() + tile.meta_group_rank();
  if (q >= n) return;
  const int value = probe<BucketSize>(tile, table, queries[q]);
  if (tile.thread_rank() == 0) results[q] = value;
}

void table_find(TableRef table, const int* queries, int* results, int n) {
  find_kernel<32><<<(n + 3) / 4, 128>>>(table, queries, results, n);
}
