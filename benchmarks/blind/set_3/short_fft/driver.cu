#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {40, 300}) {
    float* p = blank<float>(n * 17);
    print(p, 17 * power_spectrogram(eighths(n), n, 16, p));
  }
}
