"""What HIP lacks comes from the generated header under CUDA's own name, so no call is edited."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.tokens import call_arguments
from wavescope.fixes.fix import Need, Part, Request, words_at
from wavescope.fixes.local.implicit_conversions import cast
from wavescope.fixes.local.mangled_names import swapped_include
from wavescope.knowledge.features import feature_table
from wavescope.knowledge.fixes import piece_names, source_table
from wavescope.model import Finding

_QUOTED = re.compile(r"`([^`]+)`")


def missing_name(request: Request, finding: Finding) -> Iterator[Part]:
    features = (each for each in feature_table().feature if each.subject == finding.subject)
    names = {name for feature in features for name in (*feature.calls, *feature.words)}
    for word in (word for site in request.sites(finding) for word in words_at(site, names)):
        if word.code not in piece_names():
            yield f"`{word.code}` has no plain equivalent"
        elif not request.program.defines(word.code, word.file, request.context.targets[0]):
            yield Need(word.code, word)


def missing_overload(request: Request, finding: Finding) -> Iterator[Part]:
    name, *types = _QUOTED.findall(finding.message)
    by_type = source_table().overloads.get(name)
    for site in request.sites(finding):
        if name in source_table().take_void and (given := call_arguments(site)):
            yield from cast(given[0], "void**", "reinterpret_cast")
            continue
        for piece in [by_type.get(each, "") for each in types] if by_type else [name]:
            yield Need(piece, site) if piece in piece_names() else f"`{name}` has no plain equivalent for this type"


def host_math(request: Request, finding: Finding) -> Iterator[Part]:
    for site in request.sites(finding):
        piece = next((name for name in piece_names() if name.endswith(f" {finding.subject}(")), "")
        yield Need(piece, site) if piece else f"`{finding.subject}` has no plain equivalent"


def group_algorithms(request: Request, finding: Finding) -> Iterator[Part]:
    piece = source_table().groups.get(finding.subject, "")
    for site in request.sites(finding) if piece else ():
        if site.file.directive_at(site.start) and not site.owner:
            yield from swapped_include(request, site, "")
        yield Need(piece, site)
