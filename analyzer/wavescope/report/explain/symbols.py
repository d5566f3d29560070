"""Answers for library names and for PTX."""

from wavescope.knowledge.catalogue import explain_symbol
from wavescope.knowledge.ptx import explain_instruction
from wavescope.knowledge.targets import Target
from wavescope.report.explain.markup import code_lines
from wavescope.report.explain.question import Answer, Blocks, Question, sentences

_VERDICTS = {
    "renamed": ("ports by renaming", "good"),
    "differs": ("differs", "warning"),
    "absent": ("absent", "error"),
    "unknown": ("unknown", "warning"),
    "portable": ("portable replacement", "good"),
    "builtin": ("AMD builtin", "warning"),
    "redesign": ("redesign", "error"),
}


def symbol_blocks(question: Question) -> Blocks:
    found = explain_symbol(question.word, question.targets, question.rocm)
    if not found:
        return []

    def answer_for(target: Target) -> Answer:
        answer = found.targets[target.id]
        instead = answer.replacement and f"On ROCm: {answer.replacement}"
        return Answer(*_VERDICTS[answer.verdict], sentences(instead, answer.note))

    return [
        question.title("NVIDIA library" if found.kind == "library" else f"{found.library} {found.kind}"),
        *question.per_target(answer_for),
        question.terminal.wrap(f"{found.library} becomes {found.library_replacement}. {found.library_note}"),
        question.sources(found.sources),
    ]


def instruction_blocks(question: Question) -> Blocks:
    found = explain_instruction(question.word, question.targets)
    if not found:
        return []

    def answer_for(target: Target) -> Answer:
        port = found.targets[target.id]
        return Answer(*_VERDICTS[port.kind], port.replacement, port.snippet)

    title = question.terminal.wrap(f"{found.instruction}: PTX, family {found.family} ({found.title})", style="strong")
    return [
        title + code_lines(found.example, question.terminal),
        *question.per_target(answer_for),
        question.terminal.wrap("These are for the HIP build. Keep the PTX under `#ifndef __HIP_PLATFORM_AMD__`."),
        question.sources(found.sources),
    ]
