#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {40, 250, 900}) {
    float* dt = blank<float>(1);
    stable_timestep({eighths(n), table<float>(n, [](int i) { return i * 0.5f; }), n, 100.f, 9.81f}, 0.5f, blank(1), dt);
    print(dt, 1);
  }
}
