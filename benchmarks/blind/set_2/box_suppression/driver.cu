#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 70, 130}) {
    float4* boxes = table<float4>(n, [](int) { float x = pick(30), y = pick(30); return make_float4(x, y, x + 10, y + 10); });
    int* dropped = blank(n);
    suppress_boxes(boxes, n, 0.4f, blank<unsigned>(n * 5), dropped);
    print(dropped, n);
  }
}
