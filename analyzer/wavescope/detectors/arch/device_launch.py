"""Launches from device code."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.configurations import configurations
from wavescope.detectors.arch.tokens import is_free_call
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.typed import shared_typing
from wavescope.program import NVIDIA_DEVICE, Node, Program, Site
from wavescope.program.typing import Typing

RULE = "arch/device-launch"


@detector(RULE)
def device_launches(context: Context) -> Iterator[Detection]:
    program = context.program
    by_launcher: dict[Node, list[Site]] = {}
    for file in program.files:
        for launch in file.facts.launches:
            site = Site(file, launch.start, launch.end)
            if owner := site.owner:
                for launcher, use in _device_launchers(owner, site, context.shared(shared_typing)):
                    by_launcher.setdefault(launcher, []).append(use)
    for launcher, sites in by_launcher.items():
        yield Detection(
            rule=RULE,
            message=f"`{launcher.name}` launches a kernel from the GPU, which HIP does not support",
            sites=[*sites, *_runtime_calls(launcher, program)],
            subject="dynamic parallelism",
        )


def _runtime_calls(launcher: Node, program: Program) -> list[Site]:
    """The streams, events and waits of a device-side launch go with it."""
    names = sorted(name for name in launcher.names if re.match("cuda[A-Z]", name))
    own = program.symbols.functions.keys() | program.preprocessor.macros.keys()
    return [site for name in names if name not in own for site in launcher.find(name) if is_free_call(site)]


def _device_launchers(owner: Node, launch: Site, typing: Typing) -> Iterator[tuple[Node, Site]]:
    """The device functions that make a launch, themselves or through the macro that holds it."""
    program = typing.program
    if owner.kind == "macro":
        users = (user for user in program.graph.callers(owner) if _only_on_device(user, program))
        yield from ((user, use) for user in users for use in user.find(owner.name) if _launches(user, typing))
    elif _only_on_device(owner, program):
        yield owner, launch


def _launches(function: Node, typing: Typing) -> bool:
    """A macro that defines a function may define its launcher beside it."""
    if not function.generated:
        return True
    if scope := typing.scopes.function(function, NVIDIA_DEVICE):
        return any(configurations(scope))
    return not any(each.start == function.start and each.kind == "host" for each in function.file.functions)


def _only_on_device(node: Node, program: Program) -> bool:
    """clang only rejects a launch in a `__host__ __device__` function once a kernel calls it."""
    if not node.facts.is_host_too:
        return node.runs_on_device
    callers = program.graph.callers(node)
    return any(each.kind == "kernel" and node.name in each.names and not node.facts.is_method for each in callers)
