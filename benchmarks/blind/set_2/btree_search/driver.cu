#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {3, 20, 45}) {
    int* found = blank(n);
    btree_floor({table<int>(272, [](int i) { return i < 16 ? i * 48 : (i - 16) * 3; }), 2}, below(n, 768), n, found);
    print(found, n);
  }
}
