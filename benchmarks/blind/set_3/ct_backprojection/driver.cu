#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int views : {9, 70}) {
    float* im = blank<float>(196);
    auto* d = table<float2>(views, [=](int i) { return make_float2(cosf(3.14f * i / views), sinf(3.14f * i / views)); });
    reconstruct({14, views, 40, 1.f}, eighths(views * 40), d, im);
    print(im, 196);
  }
}
