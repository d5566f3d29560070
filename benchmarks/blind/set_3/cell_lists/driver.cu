#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {30, 500}) {
    int* off = blank(17);
    size_cell_lists({.6f, 4}, (float2*)eighths(2 * n), n, blank(16), off);
    print(off, 17);
  }
}
