#ifndef GEOMETRY_H
#define GEOMETRY_H

inline int simt_width() { return 0x20; } // expect: warp/launch-mismatch
inline int round_up_div(int a, int b) { return (a + b - 1) / b; }

inline int blocks_for_bags(int bags, int threads) {
  return round_up_div(bags * simt_width(), threads); // expect: warp/launch-mismatch
}

#endif
