"""Confines warp operations to groups of 32 lanes, wherever that does not leave code with two widths."""
