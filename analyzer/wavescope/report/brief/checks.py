"""What to test once a kernel is ported, from the kinds of fault that it had."""

from collections.abc import Sequence

from wavescope.model import Audit, Finding, Kernel

_BY_RULE = {
    "arch/code-compiled-out": "Fill the outputs with a marker before the launch: an emptied kernel leaves it in place.",
    "arch/fp8-format": "Compare FP8 values at the ends of their range, NaN and -0 included, and any stored FP8 data.",
    "arch/launch-bounds": "Measure occupancy and register spills with the new launch bounds.",
    "arch/shared-memory-limit": "Launch the variant with the largest shared memory, and check the launch's error code.",
    "arch/spin-lock": "Run with a time limit and with every thread of a wave contending for the same lock.",
    "arch/texture": "Compare samples at the borders and between texels.",
}
_WAVE_64 = (
    "Use inputs that differ in every lane, so that losing lanes 32 to 63 changes the result.",
    "Try every block size that a launcher can choose, and sizes such as 1, 31, 33, 63 and 65 that end inside a wave.",
)
_PTX = "Test each replacement for inline PTX by itself: zeros, negatives, the largest values, and NaN for floats."
_REWRITE = "Compare rewritten matrix or copy code on shapes that do not fill a tile, then profile it."


def checks_for(kernel: Kernel, findings: Sequence[Finding], audit: Audit) -> list[str]:
    has_wave_64 = any(info.wave_size == 64 for info in audit.target_info.values())
    categories, rules = {each.category for each in findings}, {each.rule for each in findings}
    checks = [
        f"Build it for {', '.join(audit.targets)}, and check the error code after every launch.",
        "Compare its outputs with those of the CUDA build or a CPU reference, on the same inputs.",
    ]
    if kernel.language != "cuda":
        checks = [
            f"Run it on {', '.join(audit.targets)}.",
            "Compare its outputs with those on NVIDIA or of a PyTorch reference, on the same inputs.",
        ]
    elif has_wave_64 and "warp" in categories:
        checks += _WAVE_64
    if "ptx" in categories:
        checks.append(_PTX)
    if any(effort.tier == "rewrite" for effort in kernel.targets.values()):
        checks.append(_REWRITE)
    checks += [check for rule, check in _BY_RULE.items() if rule in rules]
    if any(len(finding.kernels) > 1 for finding in findings):
        checks.append("Test the other kernels that share the edited code, on NVIDIA GPUs too.")
    has_gaps = any(effort.gaps for effort in kernel.targets.values())
    if has_gaps:
        checks.append("Read the code that was not checked, and let the tests reach it.")
    if findings:
        goal = "`ready`, or `unknown` while a gap remains" if has_gaps else "`ready`"
        checks.append(f"Run `wavescope kernel` again: the tier should be {goal}.")
    return checks
