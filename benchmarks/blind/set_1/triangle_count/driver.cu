#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {12, 40, 90}) {
    int *ptr = zeros<int>(n + 1), *adj = zeros<int>(n * n), m = 0;
    int2* edges = zeros<int2>(n * n);
    for (int u = 0; u < n; ptr[++u] = m)
      for (int v = u + 1; v < n; v++)
        if (draw(n) < 8) edges[m] = make_int2(u, v), adj[m++] = v;
    unsigned* total = zeros<unsigned>(1);
    count_triangles(ptr, adj, edges, m, total);
    show(total, 1);
  }
}
