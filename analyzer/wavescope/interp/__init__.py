"""Runs C++ for many threads in lockstep. It knows nothing of warps: a `Domain` gives the GPU's names their meaning."""
