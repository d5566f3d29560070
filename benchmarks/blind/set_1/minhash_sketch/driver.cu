#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {3, 9, 20}) {
    int* start = offsets(n, 250);
    unsigned* sketch = zeros<unsigned>(4 * n);
    minhash(ints<unsigned>(start[n], 100000), start, n, sketch, 0);
    show(sketch, 4 * n);
  }
}
