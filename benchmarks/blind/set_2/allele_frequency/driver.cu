#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 90, 310}) {
    float* frequency = blank<float>(13);
    allele_frequencies(below<uint8_t>(13 * n, 4), 13, n, frequency);
    print(frequency, 13);
  }
}
