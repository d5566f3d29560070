#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int pages : {3, 10}) {
    int* at = starts(pages, 120);
    int64_t* out = blank<int64_t>(at[pages]);
    tsdb::decode(below<uint32_t>(at[pages], 9), at, below<int64_t>(pages, 100000), pages, out);
    print(out, at[pages]);
  }
}
