#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int s : {24, 130}) {
    float* p = blank<float>(9);
    render_rays(eighths(9 * s), eighths(9 * s), 9, s, .02f, p);
    print(p, 9);
  }
}
