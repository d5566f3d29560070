#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int h : {2, 13}) {
    int *f = blank(h), *s = blank(h);
    survey_heaps({table<uint32_t>(h * 37, [](int) { return pick(4) ? ~0u : ~unsigned(pick(1 << 30)); }), 37, h}, f, s);
    print(f, h), print(s, h);
  }
}
