"""What the rules know of one word: a rule, a CUDA symbol, a device intrinsic or a PTX instruction."""

from collections.abc import Sequence

from wavescope.errors import WavescopeError
from wavescope.knowledge.catalogue import known_names
from wavescope.knowledge.ptx import instruction_names
from wavescope.knowledge.targets import Target, Version
from wavescope.report.explain.device_answers import device_names, feature_blocks, lane_blocks, lane_rules
from wavescope.report.explain.other_spellings import note_blocks
from wavescope.report.explain.question import Question
from wavescope.report.explain.recommended import recommended_blocks, recommended_names
from wavescope.report.explain.rules import related_blocks, rule_blocks, rule_limits, rule_words, rules_named
from wavescope.report.explain.symbols import instruction_blocks, symbol_blocks
from wavescope.report.explain.terms import term_blocks
from wavescope.report.terminal import Terminal, page
from wavescope.spelling import did_you_mean

__all__ = ["explain", "rule_limits"]


def explain(word: str, targets: Sequence[Target], rocm: Version, terminal: Terminal) -> str:
    """A word can be several things, as `texture` is a PTX family and part of a rule's id; each gets its answer."""
    question = Question(word.strip().removesuffix("()"), targets, rocm, terminal)
    blocks = [
        *(feature_blocks(question) or symbol_blocks(question)),
        *note_blocks(question),
        *lane_blocks(question),
        *instruction_blocks(question),
        *term_blocks(question),
    ]
    named = rules_named(question.word)
    if len(named) == 1 and not blocks:
        return page(*rule_blocks(question, named[0]))
    blocks += related_blocks(question, lane_rules(question.word))
    blocks = blocks or recommended_blocks(question)
    if not blocks:
        known = {*rule_words(), *device_names(), *known_names(), *instruction_names(), *recommended_names()}
        hint = did_you_mean(question.word, known) or "; 'wavescope rules' lists the rules"
        raise WavescopeError(f"{word!r} is not a rule, a CUDA symbol or a PTX instruction that wavescope knows{hint}")
    return page(*blocks)
