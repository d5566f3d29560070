#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {20, 64, 150}) {
    int* kept = zeros<int>(7);
    float* weights = made<float>(7 * n, [=](int i) { return 2.f * (n - i % n) / (n * (n + 1)); });
    nucleus_cutoff(weights, made<float>(7, [](int i) { return 0.3f + 0.11f * i; }), kept, 7, n);
    show(kept, 7);
  }
}
