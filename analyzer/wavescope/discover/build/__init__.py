"""Reads build files, and never runs them.

Each project is followed as it would build for NVIDIA and, if it speaks of AMD, for AMD. Each of those is read twice:
with any options, to be sure of what the build leaves out, and with the default ones, to learn what it defines.
"""

from wavescope.discover.build.knowledge import BuildKnowledge, BuildUse, read_build

__all__ = ["BuildKnowledge", "BuildUse", "read_build"]
