#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int run : {5, 47}) {
    int n = 9 * run;
    float* o = blank<float>(27);
    mttkrp({table<int>(n, [=](int e) { return e / run; }), below(n, 6), below(n, 6), eighths(n), n}, 9, eighths(18), eighths(18), 3, o);
    print(o, 27);
  }
}
