#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 150}) {
    int *t = blank(5 * n), *l = blank(5);
    ctc_collapse(below(5 * n, 6), 5, n, 0, t, l);
    print(t, 5 * n), print(l, 5);
  }
}
