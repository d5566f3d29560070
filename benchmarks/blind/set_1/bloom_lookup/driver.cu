#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {3, 20, 41}) {
    bool* found = zeros<bool>(n);
    semi_join({zeros<unsigned>(8 * 32), 8}, ints<unsigned>(25, 40), 25, ints<unsigned>(n, 40), n, found);
    show(found, n);
  }
}
