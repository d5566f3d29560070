"""Textures that gfx90a has the hardware for, but refuses or gets wrong."""

import re
from collections.abc import Iterator

from wavescope.detectors.detection import Detection
from wavescope.detectors.reading import Build, for_each_build
from wavescope.knowledge.rules import load_rule
from wavescope.knowledge.toolkit import runtime_name, runtime_spellings, toolkit
from wavescope.program.bounds import size_of
from wavescope.program.control import conditions
from wavescope.program.flow import Expression, name_of, without_casts
from wavescope.program.scopes import Scope
from wavescope.syntax import ir
from wavescope.syntax.walking import walk

RULE = "arch/texture-limits"

_DEEP = re.compile(r"tex3D\w*|tex[12]DLayered\w*|(?:cuda|hip)(?:Malloc3DArray|ArrayLayered|Memcpy3DParms)")
_FLAT = re.compile(
    r"tex[12]D(?:fetch)?|(?:cuda|hip)(?:MallocArray|MallocMipmappedArray|ResourceType(?:Pitch2D|Linear))"
)


@for_each_build(RULE)
def texture_limits(build: Build) -> Iterator[Detection]:
    if any(target.id in load_rule(RULE).targets for target in build.targets):
        yield from _filtered_floats(build)
        yield from _layered_surfaces(build)
        yield from _packed_rows(build)


def _settings(field: str, build: Build) -> Iterator[tuple[ir.Member, Expression]]:
    """Each assignment to a field of the toolkit's descriptors, with its value."""
    return (each for scope in build.functions([field]) for each in _settings_in(scope, field))


def _settings_in(scope: Scope, field: str) -> Iterator[tuple[ir.Member, Expression]]:
    for each in scope.all(ir.Assignment):
        if type(each.left) is ir.Member and each.left.name == field:
            yield each.left, Expression(each.right, scope)


def _constants(value: Expression, build: Build) -> set[str]:
    """The runtime's enumerators that it may be."""
    parts = [value, *build.flow.ingredients(value)]
    parts += [each for part in parts if type(part.syntax) is ir.Name for each in build.flow.definitions(part)]
    return {runtime_name(name_of(each.syntax)) for each in parts}


def _filtered_floats(build: Build) -> Iterator[Detection]:
    """CUDA filters only floating-point elements, unless it normalizes integers."""
    for field, value in _settings("filterMode", build):
        if "FilterModeLinear" not in _constants(value, build):
            continue
        # One descriptor may be filled in several times.
        modes = [each for each in _settings_in(value.scope, "readMode") if each[0].object.text == field.object.text]
        nearest = min(modes, key=lambda each: abs(each[0].start - field.start), default=None)
        is_as_stored = (
            "ReadModeElementType" in _constants(nearest[1], build) if nearest else field.object in value.scope.locals
        )
        if is_as_stored and value.parent and _has_depth(value, build):
            is_chosen = type(value.syntax) is not ir.Name or any(conditions(value))
            yield Detection(
                rule=RULE,
                message="gfx90a refuses to create a 3D or layered texture that filters floats"
                + ", which this may be" * is_chosen,
                sites=build.sites(value.beside(value.parent)),
                fix="Use cudaFilterModePoint, and interpolate between the texels at floor(c - 0.5) and the next.",
                confidence="medium",
                subject="linear filtering",
            )


def _has_depth(place: Expression, build: Build) -> bool:
    """By the nearest code that shows the kind of a texture: before it in its function, in its file, or in the tree."""
    before = ({each.name} for each in reversed(place.scope.all(ir.Name)) if each.start < place.syntax.start)
    for names in (*before, place.scope.file.names, build.program.names):
        if any(map(_DEEP.fullmatch, names)):
            return True
        if any(map(_FLAT.fullmatch, names)):
            break
    return False


def _layered_surfaces(build: Build) -> Iterator[Detection]:
    writes = [place for _, place in build.calls(["surf2DLayeredwrite"])]
    arrays = [
        Expression(each, scope)
        for scope in build.functions(runtime_spellings("ArrayLayered"))
        for each in scope.all(ir.Binary)
        if {"ArrayLayered", "ArraySurfaceLoadStore"} <= {runtime_name(name_of(part)) for part in walk(each)}
    ]
    if writes or arrays:
        yield Detection(
            rule=RULE,
            message="On gfx90a, a layered array that is written through a surface reads back as its last layer",
            sites=[site for each in (*arrays, *writes) for site in build.sites(each)],
            fix="Allocate a 3D array without cudaArrayLayered, and use surf3Dwrite and tex3D with the layer as z.",
            impact="wrong-result",
            confidence="medium",
            subject="layered array",
        )


def _packed_rows(build: Build) -> Iterator[Detection]:
    alignment = toolkit().texture_pitch_bytes
    pitches = [value for _, value in _settings("pitchInBytes", build)]
    binds = build.calls(runtime_spellings("BindTexture2D"))
    pitches += [place.beside(call.arguments[-1]) for call, place in binds if len(call.arguments) > 4]
    for pitch in pitches:
        constant = build.bounds.constant(pitch)
        if constant % alignment if constant else _is_packed(pitch, build):
            yield Detection(
                rule=RULE,
                message=f"gfx90a refuses a texture whose pitch, {build.quote(pitch)}, is no multiple of {alignment}",
                sites=build.sites(pitch),
                fix="Allocate the rows with cudaMallocPitch, and pass on the pitch that it returns.",
                confidence="medium",
                subject="pitch",
            )


def _is_packed(pitch: Expression, build: Build) -> bool:
    """Whether it is a width times the size of an element, and nothing rounds it."""
    parts = [without_casts(each.syntax) for each in build.flow.ingredients(pitch)]
    factors = [
        size_of(build.flow.typing.type_of(each.operand, pitch.scope)) for each in parts if type(each) is ir.SizeOf
    ]
    is_rounded = any(type(each) is ir.Call or getattr(each, "operator", "*") not in ("*", "") for each in parts)
    widths = (each.right for each in pitch.scope.all(ir.Assignment) if name_of(each.left) == "width")
    is_a_width = any(without_casts(each).text == part.text for each in widths for part in parts)
    return bool(factors) and not is_rounded and (is_a_width or type(pitch.parent) is ir.Call)
