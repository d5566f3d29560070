"""The macros in which the compiler gave the wave size, before it dropped them."""

from collections.abc import Iterator

from wavescope.detectors.arch.tokens import by_file, is_code
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.knowledge.platform import platform
from wavescope.program import Site
from wavescope.program.views import macro_role
from wavescope.syntax.words import identifiers

RULE = "warp/wavefront-macro"


@detector(RULE)
def wavefront_macros(context: Context) -> Iterator[Detection]:
    program = context.program
    for sites in by_file(program.occurrences(platform().macros.wavefront_size)):
        name = sites[0].code
        targets = [each for each in context.targets if not program.defines(name, sites[0].file, each)]
        if read := [site for site in sites if is_code(site)]:
            message = f"the compiler no longer defines `{name}`"
            yield Detection(rule=RULE, message=message, sites=read, targets=targets, subject=name)
        if tested := list(filter(_is_compared_blindly, sites)):
            yield Detection(
                rule=RULE,
                message=f"the compiler no longer defines `{name}`, so this test reads 0",
                sites=tested,
                impact="wrong-result",
                confidence="medium",
                targets=[each for each in targets if _answers_otherwise(tested[0], each.wave_size)],
                subject=name,
            )


def _condition_around(site: Site) -> str:
    return next((each.condition for each in site.file.facts.branches if each.start < site.start < each.body_start), "")


def _is_compared_blindly(site: Site) -> bool:
    """Not if the condition asks whether it is defined, or names a GPU as well."""
    words = identifiers(_condition_around(site))
    others = words.difference(platform().macros.wavefront_size)
    return bool(words) and "defined" not in words and not any(macro_role(each) == "amd_pattern" for each in others)


def _answers_otherwise(site: Site, wave_size: int) -> bool:
    """`== 32` is false on a 64-lane GPU either way."""
    condition = "".join(_condition_around(site).split())
    return not any(f"{site.code}=={other}" in condition for other in {32, 64} - {wave_size})
