#pragma once

#define AMPERE 800
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ >= AMPERE) // expect: arch/code-compiled-out
#  define HAVE_FAST_PATH 1
#else
#  define HAVE_FAST_PATH 0
#endif
