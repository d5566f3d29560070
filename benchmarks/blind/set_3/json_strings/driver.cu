#include "kernels.cu"
#include "../driver.h"

int main() {
  for (int docs : {2, 9}) {
    int* at = starts(docs, 150);
    uint8_t* out = blank<uint8_t>(at[docs]);
    find_tokens(table<char>(at[docs], [](int) { return "{}:,\"abc"[pick(8)]; }), at, docs, out);
    print(out, at[docs]);
  }
}
