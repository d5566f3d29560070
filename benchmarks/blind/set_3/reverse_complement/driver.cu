#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {3, 10}) {
    int* at = starts(n, 120);
    char* o = blank<char>(at[n]);
    reverse_complement(table<char>(at[n], [](int) { return "ACGTN"[pick(5)]; }), at, n, o);
    print(o, at[n]);
  }
}
