#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {30, 100, 400}) {
    Aggregates out{blank(9), blank(9)};
    group_by_sum(below(n, 9), below(n, 100), n, out);
    print(out.sum, 9);
    print(out.count, 9);
  }
}
