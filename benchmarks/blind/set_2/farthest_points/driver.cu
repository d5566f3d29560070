#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {40, 150, 400}) {
    int* chosen = blank(6);
    farthest_points(below<float>(2 * n, 200), n, 6, blank<float>(n), chosen);
    print(chosen, 6);
  }
}
