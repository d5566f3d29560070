"""What the rules about code that nvcc builds and clang refuses have in common."""
