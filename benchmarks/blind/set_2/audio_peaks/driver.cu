#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {25, 90, 400}) {
    int* peaks = blank(10);
    frame_peaks({table<int16_t>(10 * n, [](int) { return pick(20000) - 10000; }), 10, n}, peaks);
    print(peaks, 10);
  }
}
