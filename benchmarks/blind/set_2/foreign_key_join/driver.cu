#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {25, 120, 333}) {
    Output out{blank(n), blank(1)};
    join(table<int>(40, [](int i) { return 2 * i; }), 40, below(n, 80), n, 80, blank(80), out);
    print(out.size, 1);
    print_sorted(out.pairs, *out.size);
  }
}
