#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int q : {8, 9}) {
    float* a = eighths(1 << q);
    run_circuit(a, q, table<Gate>(14, [=](int k) { return Gate{k * 5 % q, .6f, .8f, -.8f, .6f}; }), 14);
    print(a, 1 << q);
  }
}
