"""HIP takes the branch for unsupported GPUs or toolkits, or reads a macro that it does not define."""

from collections.abc import Iterator

from wavescope.detectors.arch.conditionals import lost_branches
from wavescope.detectors.arch.tokens import by_file, is_code, listed
from wavescope.detectors.arch.version_tests import nvidia_macros
from wavescope.detectors.detection import Context, Detection, detector

RULE = "arch/unsupported-branch"


@detector(RULE)
def unsupported_branch(context: Context) -> Iterator[Detection]:
    yield from lost_branches(RULE, context)
    yield from _macros_in_expressions(context)


def _macros_in_expressions(context: Context) -> Iterator[Detection]:
    """Outside a directive, an undefined macro is not 0 but an undeclared name."""
    program = context.program
    compilers = [name for name in nvidia_macros(program) if name.startswith("__")]
    uses = (site for site in program.occurrences(compilers) if is_code(site) and not site.file.directive_at(site.start))
    for sites in by_file(uses):
        yield Detection(
            rule=RULE,
            message=f"HIP does not define {listed(site.code for site in sites)}, which this expression reads",
            sites=sites,
            fix="Move the test into an #if with a branch for HIP.",
            impact="build-error",
            targets=[target for target in context.targets if not program.defines(sites[0].code, sites[0].file, target)],
            subject=sites[0].code,
        )
