#include "kernels.cu"
#include "../driver.h"

int main() {
  int* row = starts(12, 80);
  int* col = blank(row[12]);
  for (int v = 0; v < 12; v++)
    for (int e = row[v], at = 0; e < row[v + 1]; e++) col[e] = at += 1 + pick(3);
  for (int n : {3, 26}) {
    float* s = blank<float>(n);
    link_scores({row, col}, (int2*)below(2 * n, 12), n, s);
    print(s, n);
  }
}
