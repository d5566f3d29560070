// What a program sees in place of CUDA's or HIP's headers. LANES_WIDTH is 32 or 64; LANES_HIP selects HIP 7.2's rules.
#pragma once
#include "arithmetic.h"
#include "cross_lane.h"
#include "groups.h"
#include "runtime.h"
