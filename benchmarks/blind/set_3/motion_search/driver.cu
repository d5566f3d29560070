#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int w : {12, 28}) {
    int* v = blank(w / 4 * 3);
    estimate_motion({below<uint8_t>(w * 12, 256), w, 12}, {below<uint8_t>(w * 12, 256), w, 12}, v);
    print(v, w / 4 * 3);
  }
}
