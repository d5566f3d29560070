"""An asynchronous copy from a local buffer that is gone before the copy runs."""

from collections.abc import Iterator

from wavescope.detectors.detection import Detection
from wavescope.detectors.reading import Build, for_each_build
from wavescope.knowledge.toolkit import is_runtime_call, runtime_name, runtime_spellings, toolkit
from wavescope.program.flow import Expression, access_path, name_of
from wavescope.syntax import ir
from wavescope.syntax.walking import walk

RULE = "library/copy-outlives-source"


@for_each_build(RULE)
def copy_outlives_source(build: Build) -> Iterator[Detection]:
    copies = toolkit().unstaged_copies
    for call, place in build.calls(runtime_spellings(*copies)):
        sources = call.arguments[copies[runtime_name(name_of(call))] :][:1]
        for buffer in filter(None, (_local_buffer(place.beside(each)) for each in sources)):
            block = next(each for each in place.scope.ancestors(buffer) if type(each) is ir.Block)
            later = (place.beside(each) for each in walk(block) if type(each) is ir.Call and each.start > call.end)
            if not any(_may_wait(each, build) for each in later):
                yield Detection(
                    rule=RULE,
                    message=f"`{buffer.name}` ends with its block, but HIP may not have copied it by then",
                    sites=[*build.sites(place), *build.evidence(place.beside(buffer), "the buffer")],
                    confidence="medium",
                    subject=name_of(call),
                )


def _local_buffer(source: Expression) -> ir.Variable | None:
    """A local array, or a standard container with the default allocator: pageable memory."""
    root = access_path(source.syntax)[-1]
    if type(root) is ir.Call and name_of(root) == "data":
        root = access_path(root.callee)[-1]
    found = source.scope.locals.get(root)
    variable = found.syntax if found else None
    if type(variable) is not ir.Variable or variable.is_reference or "static" in variable.specifiers:
        return None
    of = variable.type
    is_container = type(of) is ir.Name and (of.name, len(of.arguments or ())) in (("vector", 1), ("array", 2))
    is_parameter = type(source.scope.parents.get(variable)) is ir.Function
    return variable if (is_container or type(of) is ir.ArrayType) and not is_parameter else None


def _may_wait(call: Expression, build: Build) -> bool:
    return any(is_runtime_call(name, "waits") or name == "synchronize" for name in build.names_behind(call))
