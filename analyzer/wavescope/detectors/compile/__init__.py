"""Code that nvcc builds and clang refuses as HIP."""
