"""Emulates launchers and kernels with 32 lanes and with the target's wave, and compares what they do."""
