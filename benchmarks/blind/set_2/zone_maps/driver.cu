#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {50, 300, 1000}) {
    Range* zones = blank<Range>(5);
    build_zone_maps(below(n, 100000), n, 200, zones);
    print((int*)zones, 10);
  }
}
