#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {9, 33, 70}) {
    int* next = blank(n);
    bellman_ford_round(starts(n, 90), below(90 * n, n), below(90 * n, 500), n, below(n, 2000), next);
    print(next, n);
  }
}
