#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {5, 70}) {
    int* at = starts(n, 90);
    uint32_t* d = blank<uint32_t>(n);
    digest_packets(below<uint32_t>(at[n], 1 << 30), at, n, d);
    print(d, n);
  }
}
