"""What a piece of code amounts to: nothing, a refusal, or work."""

import re
from collections.abc import Container, Iterator
from enum import IntEnum
from functools import lru_cache

from wavescope.detectors.arch.statements import Statement, statements

_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_PUNCTUATION = str.maketrans(";(){}", "     ")
_FALSE = r'\(\s*(?:\(\s*)?(?:false|0|!\s*"[^"]*"|"[^"]*"\s*&&\s*(?:false|0))\s*(?:[,)]|&&)'
_LITERAL = r"(?:-?\d[\w.]*|true|false|nullptr|NULL)"
_ASM = r'_*asm_*\b[^"]*"\s*'
_ACTING_CALL = r"atomic|\b(?:cuda|hip|cu)(?!Get|Peek|Device(?:Get|Prop))[A-Z]\w*\s*\("
_GIVES_UP = "NOT_IMPLEMENTED|UNREACHABLE|INVALID_CONTROL_PATH|NO_DEVICE_CODE|ABORT|THROW"
_UNCONDITIONAL = r"(?!\w*(?:CHECK|ASSERT|VERIFY|UNLESS|(?:\b|_)(?:IF|ON|OR|NO)_(?!DEVICE_CODE)|_IF\b|NOTHROW))"
_TYPE = r"(?!(?:return|delete|goto|_*asm_*)\b)[\w:]++(?:\s*<[^;]*>[\w:]*+)?[\s*&]++"
_DECLARATION = rf"(?!(?s:.*)(?:{_ACTING_CALL})){_TYPE}[A-Za-z_]"
_COMPUTED = re.compile(rf"(?!.*\bconstexpr\b)(?:{_TYPE})+(\w+)\s*=(?!\s*(?:{_LITERAL}|\{{\s*0?\s*\}})\Z)")
_MAY_REFUSE = re.compile(rf"{_FALSE}|throw|abort|exit|terminate|trap|brkpt|unreachable|_fail|{_GIVES_UP}|FATAL|_ERROR")
_FIRST_WORD = re.compile(r"\w*")
_PATTERNS = {
    "FAILS_BUILD": [rf"static_assert\s*{_FALSE}"],
    "TRAPS": [
        rf"(?i:\w*(?:assert|check)\w*)\s*{_FALSE}",
        r"throw\b",
        r"(?:std::)?(?:abort|exit|terminate|__trap|__brkpt|__builtin_trap|__builtin_unreachable|__assert_fail)\s*\(",
        rf"{_ASM}(?:trap|brkpt)\b",
        rf"{_UNCONDITIONAL}\w*(?:{_GIVES_UP})\w*\s*(?:\(|\Z)",
        r'\w*(?:FATAL|_ERROR)\w*\s*\(\s*"',
    ],
    "RETURNS": [rf"return\b\s*(?:{_LITERAL}?|[\w:<> ]*(?:\({_LITERAL}\)|\{{{_LITERAL}?\}}))\Z"],
    "NOTHING": [
        r"\Z|\(\s*void\s*\)|(?:break|continue)\Z|(?:using|typedef|namespace|_Pragma)\b",
        r"(?:\w+::)*(?i:\w*(?:unused|assert|printf|prefetch|nanosleep|assume|pragma|pdl|grid_?dep)\w*)\s*(?:[(<]|\Z)",
        r"(?:\w+::)*(?:cudaTriggerProgrammaticLaunchCompletion|__syncwarp|__pipeline_(?:commit|wait_prior))\b",
        r"(?:std::)?(?:puts|cerr|cout)\b",
        rf'{_ASM}(?:"\s*[:)]|griddepcontrol|\S*prefetch|nanosleep|setmaxnreg|fence\.proxy|\.pragma)',
        rf"{_ASM}cp\.async\.(?:bulk\.)?(?:commit|wait)",
        _DECLARATION,
    ],
}


class Effect(IntEnum):
    NOTHING = 0  # declarations, diagnostics, and hints that code is correct without
    RETURNS = 1  # nothing, or a constant
    WORK = 2
    TRAPS = 3
    FAILS_BUILD = 4


_EFFECT = re.compile("|".join(f"(?P<{name}>{'|'.join(patterns)})" for name, patterns in _PATTERNS.items()))


@lru_cache(maxsize=4096)
def effect_of(statement: str) -> Effect:
    found = _EFFECT.match(statement)
    return Effect[found.lastgroup] if found and found.lastgroup else Effect.WORK


def _statements(code: str) -> Iterator[Statement]:
    return statements(_STRING.sub(lambda string: string[0].translate(_PUNCTUATION), code))


def does_work(code: str) -> bool:
    return any(effect_of(statement.text) is Effect.WORK for statement in _statements(code))


def working_statements(code: str) -> Iterator[str]:
    return (statement.text for statement in _statements(code) if effect_of(statement.text) is Effect.WORK)


def works_only_through(macros: Container[str], code: str) -> bool:
    """Whether all that looks like work is the use of a macro, behind which a stub often hides."""
    return all((word := _FIRST_WORD.match(text)) and word[0] in macros for text in working_statements(code))


def computed_variables(code: str) -> set[str]:
    """Those that it declares with a value other than a literal."""
    return {found[1] for statement in _statements(code) if (found := _COMPUTED.match(statement.text))}


@lru_cache(maxsize=256)
def overall_effect(code: str) -> Effect:
    """The strongest effect of its statements. A refusal or a return counts only if it is unconditional."""
    strongest, ceiling = Effect.NOTHING, Effect.FAILS_BUILD if _MAY_REFUSE.search(code) else Effect.WORK
    for statement in _statements(code):
        effect = effect_of(statement.text)
        if effect is Effect.WORK or all(control.keyword == "do" for control in statement.controls):
            strongest = max(strongest, effect)
        if strongest is ceiling:
            break
    return strongest
