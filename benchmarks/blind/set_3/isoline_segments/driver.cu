#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {5, 19}) {
    Field f{eighths(n * n), n, n};
    int* o = blank(f.cells());
    segment_offsets(f, 1.f, o);
    print(o, f.cells());
  }
}
