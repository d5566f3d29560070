#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int c : {9, 110}) {
    int* in = blank(45);
    Geofence((float2*)below<float>(2 * c, 100), c).test((float2*)below<float>(90, 100), 45, in);
    print(in, 45);
  }
}
