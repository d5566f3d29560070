#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {6, 21, 40}) {
    int* entries = blank(n);
    spgemm_row_sizes(starts(n, 3), below(3 * n, n), below<unsigned>(n * 50, 4096), n, 50, entries);
    print(entries, n);
  }
}
