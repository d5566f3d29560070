#include <cuda_runtime.h>

struct Link {
  int edge;
  int next;
};

// Other blocks walk the chain while it grows, so `edge` has to be visible before the link is.
__device__ void append(Link* links, int head, int mine, int edge) {
  links[mine].edge = edge;
  for (int at = head; at != -1;) {
    const int taken_by = atomicCAS(&links[at].next, -1, mine); // expect: arch/missing-fence
    at = taken_by;
  }
}

__device__ void append_fenced(Link* links, int head, int mine, int edge) {
  links[mine].edge = edge;
  __threadfence();
  for (int at = head; at != -1;) {
    const int taken_by = atomicCAS(&links[at].next, -1, mine);
    at = taken_by;
  }
}

__global__ void first_equal_edge(const int2* ends, Link* links, int buckets, int* first, int n) {
  const int e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e >= n) return;
  const int head = (unsigned(ends[e].x) * 2654435761u + ends[e].y) % buckets;
  append(links, head, buckets + e, e);
  for (int at = links[head].next; at != -1; at = links[at].next) {
    const int other = links[at].edge;
    if (ends[other].x == ends[e].x && ends[other].y == ends[e].y) {
      first[e] = other;
      return;
    }
  }
}

__global__ void chain_edges(const int* heads, Link* links, int buckets, int n) {
  const int e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e < n) append_fenced(links, heads[e], buckets + e, e);
}

void dedup(const int2* ends, Link* links, int buckets, int* first, int n) {
  first_equal_edge<<<(n + 255) / 256, 256>>>(ends, links, buckets, first, n);
}
