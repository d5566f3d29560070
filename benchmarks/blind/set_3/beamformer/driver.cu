#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int c : {40, 300}) {
    float* b = blank<float>(16);
    form_beams({eighths(c * 8), below(2 * c, 3), c, 8}, 2, b);
    print(b, 16);
  }
}
