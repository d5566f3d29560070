#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 150, 900}) {
    int* splits = blank(10);
    merge_splits(starts(n, 6), n, starts(n, 6), n, 10, splits);
    print(splits, 10);
  }
}
