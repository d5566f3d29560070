#pragma once
#include <cstdint>

namespace coloring {

constexpr int kLog2Group = 5;
constexpr int kGroup = 1 << kLog2Group;
constexpr int kBitsPerWord = 8 * sizeof(uint32_t);
constexpr uint32_t kWholeGroup = UINT32_MAX; // expect: warp/narrow-mask

}
