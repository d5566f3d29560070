#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {25, 600}) {
    int* v = blank(4);
    score_assignments({below(3 * n, 80), n}, below<uint8_t>(160, 2), 4, 40, v);
    print(v, 4);
  }
}
