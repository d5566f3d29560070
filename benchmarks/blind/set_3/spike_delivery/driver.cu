#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {100, 600}) {
    int *f = blank(n), *t = blank(1);
    step_neurons({eighths(n), eighths(n), .5f, 1.75f, n}, f, t);
    print(t, 1);
    print_sorted(f, *t);
  }
}
