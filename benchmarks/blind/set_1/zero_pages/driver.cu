#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {1, 6, 15}) {
    unsigned* now = made<unsigned>(n * 128, [](int i) { return i / 128 % 3 ? draw(1000) : 0; });
    unsigned* before = made<unsigned>(n * 128, [=](int i) { return now[i] + (i % 256 == 40); });
    unsigned char* kinds = zeros<unsigned char>(n);
    snapshot::classify_pages(now, before, n, 512, kinds);
    show(kinds, n);
  }
}
