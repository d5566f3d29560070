#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int h : {24, 100}) {
    float* y = blank<float>(40);
    lora_shrink(eighths(5 * h), eighths(24 * h), below(5, 3), 5, h, 8, y);
    print(y, 40);
  }
}
