"""Runs the emulation for the rules that are judged on it. Each such rule is a function marked with `@emulated`."""
