#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {25, 100, 300}) {
    int* first = starts(n, 8);
    int* degree = table<int>(n, [&](int v) { return first[v + 1] - first[v]; });
    peel_once(first, below(8 * n, n), n, 4, degree, blank(n), blank(1));
    print(degree, n);
  }
}
