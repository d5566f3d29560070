#include <algorithm>

#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {30, 150, 400}) {
    int *ptr = offsets(n, 6), *queue = zeros<int>(2 * n);
    int size = next_frontier(ptr, ints(ptr[n], n), ints(n, 5), 1, n, queue);
    std::sort(queue, queue + size);
    show(queue, size);
  }
}
