#pragma once

#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
constexpr int W = 64;
#else
constexpr int W = 32; // expect: warp/host-device-width
#endif
