#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {6, 25, 50}) {
    int* next = blank(n);
    propagate_labels(starts(n, 32), below(32 * n, n), below(n, 8), n, next);
    print(next, n);
  }
}
