#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {5, 40, 100}) {
    int* labels = zeros<int>(13);
    assign_clusters(reals(13 * 4), reals(n * 4), labels, 13, n, 4);
    show(labels, 13);
  }
}
