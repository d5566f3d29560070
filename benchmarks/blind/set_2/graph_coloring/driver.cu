#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int n : {7, 30, 61}) {
    int* proposal = blank(n);
    propose_colours({starts(n, 50), below(50 * n, n), n}, below(n, 20), proposal);
    print(proposal, n);
  }
}
