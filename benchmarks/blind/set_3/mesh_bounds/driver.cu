#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int longest : {30, 500}) {
    int* at = starts(4, longest);
    float* b = blank<float>(24);
    mesh_bounds(below<float>(3 * at[4], 10000), at, 4, b);
    print(b, 24);
  }
}
