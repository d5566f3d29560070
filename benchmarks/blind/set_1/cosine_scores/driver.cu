#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {24, 64, 150}) {
    float* scores = zeros<float>(11);
    cosine_scores(reals(11 * n), reals(n), scores, 11, n);
    show(scores, 11);
  }
}
