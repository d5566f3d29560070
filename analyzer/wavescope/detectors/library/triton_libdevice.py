"""NVIDIA's own libdevice module, and the functions that AMD's lacks."""

from collections.abc import Iterator

from wavescope.detectors.detection import Context, detector
from wavescope.detectors.python.device_names import nvidia_names
from wavescope.detectors.python.use_detections import Result, by_target, detection, uses
from wavescope.knowledge.python import libdevice_table


@detector("library/triton-libdevice")
def nvidia_libdevice(context: Context) -> Iterator[Result]:
    return nvidia_names("library/triton-libdevice", context)


@detector("library/triton-libdevice")
def missing_functions(context: Context) -> Iterator[Result]:
    for use in uses(context, "libdevice"):
        name = use.name.rpartition(".")[2]
        message = f"AMD's libdevice has no `{name}` (Triton {libdevice_table().triton})."
        if use.detail == "import":
            message += " Importing it by name stops every kernel of this module from compiling."
        found = detection(context, use, "library/triton-libdevice", message)
        exact = name.removeprefix("fast_").removesuffix("f")
        if name.startswith("fast_") and exact in libdevice_table().portable:
            found.fix = f"Call `libdevice.{exact}`, which both vendors have."
        else:
            found.fix, found.work = (
                "Write it with `tl` operations, or with the functions that both vendors have.",
                "rework",
            )
        yield from by_target(context, use, found)
