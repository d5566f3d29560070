"""Answers for the words that wavescope's own output uses: GPUs, impacts, tiers and gaps."""

from wavescope.knowledge.targets import all_targets
from wavescope.model import IMPACTS
from wavescope.report.explain.question import Blocks, Question
from wavescope.report.terminal import Terminal
from wavescope.report.wording import GAP_MEANINGS, MEANINGS


def term_blocks(question: Question) -> Blocks:
    word, terminal = question.word.lower(), question.terminal
    if word in MEANINGS:
        kind = "the impact of a finding" if word in IMPACTS else "the tier of a kernel"
        meaning = [terminal.paint(f"{word}: {kind}", "strong"), *terminal.wrap(MEANINGS[word], "  ")]
        return [meaning, _gap_kinds(terminal)] if word == "unknown" else [meaning]
    for gap, text in GAP_MEANINGS.items():
        if gap == word:
            return [
                [
                    terminal.paint(f"{gap}: a kind of gap, which makes a kernel unknown", "strong"),
                    *terminal.wrap(text, "  "),
                ]
            ]
    return [
        [
            terminal.paint(f"{target.id}: {target.product}, a target GPU", "strong"),
            *terminal.table([*target.facts().items(), ("Also named", " ".join(target.aliases))], "ll", "  "),
        ]
        for target in all_targets()
        if word in (target.id, *target.aliases)
    ]


def _gap_kinds(terminal: Terminal) -> list[str]:
    lines = terminal.wrap(
        "Each of its gaps has a place, a reason and one of these kinds (--fail-on-unknown gates on them):"
    )
    return lines + [line for kind, text in GAP_MEANINGS.items() for line in terminal.wrap(text, f"  {kind:<16}")]
