"""The `register` keyword, which C++17 removed. nvcc still takes it."""

import re
from collections.abc import Iterator

from wavescope.detectors.arch.tokens import by_file, is_code
from wavescope.detectors.detection import Context, Detection, detector
from wavescope.detectors.typed import gpu_files

RULE = "arch/register-keyword"

_VARIABLE = re.compile(r"\s+\w(?![^;=]*\b_*asm_*\s*\()")  # clang keeps it for one that names its register


@detector(RULE)
def register_keywords(context: Context) -> Iterator[Detection]:
    program = context.program
    uses = (site for site in program.occurrences(["register"]) if site.file in context.shared(gpu_files))
    for sites in by_file(site for site in uses if is_code(site) and _VARIABLE.match(site.file.code, site.end)):
        yield Detection(
            rule=RULE,
            message="clang rejects the `register` keyword in C++17",
            sites=sites,
            targets=[target for target in context.targets if not program.defines("register", sites[0].file, target)],
            subject="register",
        )
