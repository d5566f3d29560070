#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 100, 333}) {
    int* tokens = blank(7);
    greedy_decode(below<float>(7 * n, 1000), 7, n, 2.f, tokens);
    print(tokens, 7);
  }
}
