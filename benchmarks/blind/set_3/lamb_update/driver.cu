#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {50, 700}) {
    float* w = eighths(n);
    lamb_update(w, table<float>(n, [](int) { return -pick(40) / 8.f; }), n, .5f);
    print(w, n);
  }
}
