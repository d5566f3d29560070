"""Turns a use into detections: open on the targets that come to it, and guarded on the others."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from wavescope.detectors.detection import Context, Detection, Unchecked
from wavescope.knowledge.rules import load_rule
from wavescope.knowledge.targets import Target
from wavescope.program import Node
from wavescope.python.schema import Use, UseKind

Result = Detection | Unchecked


def uses(context: Context, *kinds: UseKind) -> Iterator[Use]:
    return (use for use in context.program.python.facts.uses if use.kind in kinds)


def detection(context: Context, use: Use, rule: str, message: str) -> Detection:
    return Detection(rule=rule, message=message, sites=list(map(context.program.python.site, use.places)))


def by_target(
    context: Context, use: Use, found: Detection, concerns: Callable[[Target], bool] = lambda _: True
) -> Iterator[Result]:
    """Behind a guard that could not be followed, a finding has low confidence and its kernels have a gap."""
    nodes, rule = context.program.python.nodes, load_rule(found.rule)
    groups: dict[tuple[bool, bool, tuple[Node, ...]], list[Target]] = {}
    for target in (each for each in context.targets if concerns(each) and rule.holds_for(each, context.rocm)):
        is_sure, is_open = target.id in use.sure, use.is_open_on(target.id)
        kernels = tuple(nodes[key] for key, on in use.kernels if target.id in on or not is_open)
        groups.setdefault((is_sure, is_open, kernels), []).append(target)
    for (is_sure, is_open, kernels), targets in groups.items():
        part = replace(found, targets=targets, kernels=kernels)
        if is_sure:
            yield part
        elif not is_open:
            yield replace(part, guarded_by=use.guard or "only NVIDIA GPUs come to it")
        else:
            yield replace(part, confidence="low", message=f"{found.message} Whether AMD GPUs come here is not known.")
            reason = f"a guard that could not be followed may or may not keep AMD GPUs from this: {found.message}"
            yield Unchecked("undecided", found.sites[0], reason, kernels, targets)


def short(name: str) -> str:
    """As it is usually written."""
    for module, alias in (
        ("triton.experimental.gluon.language", "gl"),
        ("triton.language", "tl"),
        ("tilelang.language", "T"),
    ):
        name = name.replace(module, alias)
    return name
