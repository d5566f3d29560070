"""What detectors that read the IR share: one set of parsed functions with their types."""

from wavescope.detectors.detection import Context
from wavescope.discover.kinds import GPU_SUFFIXES, rendered_name, suffix_of
from wavescope.program import SourceFile
from wavescope.program.typing import Typing


def shared_typing(context: Context) -> Typing:
    """For `context.shared`."""
    return Typing(context.program)


def gpu_files(context: Context) -> set[SourceFile]:
    """The files that the HIP compiler reads; the host compiler keeps the others. For `context.shared`."""
    program = context.program
    units = (
        file
        for file in program.files
        if suffix_of(rendered_name(file.path)) in (*GPU_SUFFIXES, "cuh") or "__global__" in file.names
    )
    return {each for unit in units for each in program.visibility.included_by(unit) if not each.external}
