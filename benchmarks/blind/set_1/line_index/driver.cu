#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {40, 256, 600}) {
    int* starts = zeros<int>(n);
    index_lines(made<char>(n, [](int) { return draw(6) ? 'a' : '\n'; }), n, zeros<int>(4), starts);
    show(starts, n / 3);
  }
}
