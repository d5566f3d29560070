#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {9, 40, 70}) {
    int *ptr = offsets(n, 100), *src = ints(ptr[n], n), *degree = zeros<int>(n);
    for (int e = 0; e < ptr[n]; e++) degree[src[e]]++;
    float* rank = reals(n);
    pagerank({ptr, src, degree, n}, rank, zeros<float>(n), 2);
    show(rank, n);
  }
}
