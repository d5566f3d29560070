#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {14, 140}) {
    int* c = blank(11);
    float* a = blank<float>(11);
    place_bids(below<float>(11 * n, 5000), eighths(n), 11, n, .125f, c, a);
    print(c, 11), print(a, 11);
  }
}
