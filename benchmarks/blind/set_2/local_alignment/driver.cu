#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {10, 40, 70}) {
    int* scores = blank(6);
    smith_waterman(below<char>(6 * 32, 4), below<char>(n, 4), 6, n, {3, -2, -2}, scores);
    print(scores, 6);
  }
}
