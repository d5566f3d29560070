#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {25, 200, 900}) {
    unsigned* cells = zeros<unsigned>(25);
    metrics::confusion_matrix(ints(n, 5), ints(n, 5), n, 5, 4, cells);
    show(cells, 25);
  }
}
