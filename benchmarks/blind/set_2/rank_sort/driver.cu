#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {5, 17, 32}) {
    int* order = blank(5 * n);
    argsort_short_lists(eighths(5 * n), order, 5, n);
    print(order, 5 * n);
  }
}
