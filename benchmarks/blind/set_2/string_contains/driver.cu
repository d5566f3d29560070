#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {4, 19, 50}) {
    bool* result = blank<bool>(n);
    contains({table<char>(90 * n, [](int) { return 'a' + pick(4); }), starts(n, 90), n}, "abc", 3, result);
    print(result, n);
  }
}
