"""What detectors that read the IR share: one set of parsed functions with their types."""

from wavescope.detectors.detection import Context
from wavescope.discover.kinds import GPU_SUFFIXES, UNIT_SUFFIXES, rendered_name, suffix_of
from wavescope.program import SourceFile
from wavescope.program.typing import Typing


def shared_typing(context: Context) -> Typing:
    """For `context.shared`."""
    return Typing(context.program)


def gpu_files(context: Context) -> set[SourceFile]:
    """The files that the HIP compiler reads; the host compiler keeps the others. For `context.shared`."""
    program = context.program
    included_by = program.visibility.included_by
    with_device_code = {file for file in program.files if any(node.runs_on_device for node in file.functions)}

    def is_unit(file: SourceFile) -> bool:
        suffix = suffix_of(rendered_name(file.path))
        if suffix in (*GPU_SUFFIXES, "cuh") or "__global__" in file.names or "<<<" in file.code:
            return True
        # A library's header, which its users include in their own CUDA files.
        is_public = suffix not in UNIT_SUFFIXES and not file.includers
        return is_public and not with_device_code.isdisjoint(included_by(file))

    return {each for unit in filter(is_unit, program.files) for each in included_by(unit) if not each.external}
