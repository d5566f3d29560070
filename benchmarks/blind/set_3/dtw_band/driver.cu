#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int m : {11, 32}) {
    float* d = blank<float>(7);
    Matcher{eighths(m), m}.distances(eighths(7 * 45), 45, 7, d);
    print(d, 7);
  }
}
