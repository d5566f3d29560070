#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {8, 48}) {
    int *p = below(9 * n, 500), *a = blank(9), *o = blank(9 * n);
    accept_drafts({p, table<int>(9 * n, [=](int i) { return p[i] + !pick(14); }), n}, 9, a, o);
    print(a, 9), print(o, 9 * n);
  }
}
