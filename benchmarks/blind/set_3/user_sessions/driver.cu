#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {26, 780}) {
    int* s = blank(n / 13);
    sessions_per_user({table<int>(n, [](int i) { return i / 13; }), starts(n, 20), n}, n / 13, 9, s);
    print(s, n / 13);
  }
}
