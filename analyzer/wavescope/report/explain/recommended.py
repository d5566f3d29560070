"""Answers for a name that a fix recommends: what it stands in for, and on which GPUs."""

from wavescope.knowledge.advice import all_advice
from wavescope.knowledge.targets import all_targets
from wavescope.report.explain.markup import code_lines
from wavescope.report.explain.question import Blocks, Question

_AMD_ONLY = ("__builtin_amdgcn_", "__hip_", "__HIP_MEMORY_")


def recommended_blocks(question: Question) -> Blocks:
    terminal, blocks = question.terminal, []
    for advice in (each for each in all_advice() if question.word in each.names):
        where = f", on {', '.join(advice.targets)}" if 0 < len(advice.targets) < len(all_targets()) else ""
        heading = terminal.wrap(f"For {advice.about}{where}:", "  ", style="strong")
        example = code_lines(advice.snippet, terminal, " " * 8) if question.word in advice.snippet else []
        blocks.append([*heading, *terminal.wrap(advice.text, "    "), *example])
    if blocks and question.word.startswith(_AMD_ONLY):
        blocks.append(terminal.wrap("nvcc does not know it, so keep it under `#ifdef __HIP_PLATFORM_AMD__`."))
    return [terminal.wrap(f"{question.word}: named in a fix", style="strong"), *blocks] if blocks else []


def recommended_names() -> set[str]:
    return {name for advice in all_advice() for name in advice.names}
