#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 128, 300}) {
    int* depth = blank(2 * n);
    nesting_depth(table<char>(2 * n, [](int) { return "{[[]}a,"[pick(7)]; }), 2, n, depth);
    print(depth, 2 * n);
  }
}
