#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {10, 40, 70}) {
    int* counts = zeros<int>(n * 14);
    render_escape_time(counts, n, 14, 24);
    show(counts, n * 14);
  }
}
