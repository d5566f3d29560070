#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {25, 76, 151}) {
    int* kept = blank(9);
    trim_reads({below<uint8_t>(9 * n, 40), 9, n}, 34, kept);
    print(kept, 9);
  }
}
