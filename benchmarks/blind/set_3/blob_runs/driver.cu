#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int w : {20, 75}) {
    int *l = blank(w * 7), *len = blank(w * 7);
    label_runs(below<uint8_t>(w * 7, 3), w, 7, l, len);
    print(l, w * 7), print(len, w * 7);
  }
}
