#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {24, 50, 200}) {
    float* s = blank<float>(6);
    strongest_echoes({1, 4, 1.25f}, below<float>(6 * n, 4000), 6, n, s);
    print(s, 6);
  }
}
