#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {5, 18, 41}) {
    int *first = starts(n, 100), *cumulative = blank(first[n]), *position = below(n, n);
    for (int v = 0; v < n; v++)
      for (int e = first[v], sum = 0; e < first[v + 1]; e++) cumulative[e] = sum += 1 + pick(5);
    random_walks(first, below(first[n], n), cumulative, n, 4, position);
    print(position, n);
  }
}
