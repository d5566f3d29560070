"""Gives each `asm` statement that has a plain equivalent an AMD side, and leaves NVIDIA's as it is."""
