"""What the summaries say of an estimate, in the terminal and in Markdown alike."""

from collections import Counter
from collections.abc import Callable, Sequence

from wavescope.model import LANGUAGE_NAMES, TIERS, Audit, Estimate, Finding, Rates, Tier
from wavescope.report.wording import figure, span


def days(estimate: Estimate, rates: Rates) -> str:
    """From the lines, since an audit that was stored earlier has no days."""
    return figure(rates.days(estimate.lines))


def days_range(estimate: Estimate, rates: Rates) -> str:
    return span(rates.days(estimate.low_lines), rates.days(estimate.high_lines))


def days_with_range(estimate: Estimate, rates: Rates) -> str:
    return f"{days(estimate, rates)} ({days_range(estimate, rates)})" if estimate.lines else "0"


def languages(audit: Audit) -> str:
    """Empty if all kernels are CUDA's."""
    counts = Counter(kernel.language for kernel in audit.kernels)
    named = (f"{count:,} {LANGUAGE_NAMES.get(language, language)}" for language, count in counts.most_common())
    return ", ".join(named) if counts.keys() - {"cuda"} else ""


def tiers_by_language(audit: Audit) -> str:
    """On the first target. Empty if all kernels are CUDA's."""
    target, counts = audit.targets[0], dict[str, Counter[Tier]]()
    for kernel in (each for each in audit.kernels if target in each.targets):
        counts.setdefault(kernel.language, Counter())[kernel.targets[target].tier] += 1
    parts = (
        f"{LANGUAGE_NAMES.get(language, language)} " + ", ".join(f"{tiers[t]:,} {t}" for t in TIERS if tiers[t])
        for language, tiers in sorted(counts.items(), key=lambda entry: -entry[1].total())
    )
    return f"on {target}, {'; '.join(parts)}" if counts.keys() - {"cuda"} else ""


def fixable_note(findings: Sequence[Finding]) -> str:
    fixable = sum(finding.fixable for finding in findings)
    return f"`wavescope fix` mends {fixable:,} of the {len(findings):,} findings" if fixable else ""


def backend_note(audit: Audit, quoted: Callable[[str], str] = str) -> str:
    if not (backend := next((each.amd_backend for each in audit.effort.values() if each.amd_backend), "")):
        return ""
    is_done = not any(effort.required.lines for effort in audit.effort.values())
    rest = "no edit to it was found to be needed" if is_done else "the effort is what is left to mend in it"
    return f"The project already has a build for AMD ({quoted(backend)}): {rest}"
