"""Takes out of a function, before it is parsed, the text that evaluation will not read. Offsets stay as they are.

Much of a launcher is checks of tensors, and the arguments of launches that dispatch macros repeat.
"""

import re
from collections.abc import Set
from functools import lru_cache

from wavescope.syntax.brackets import closing
from wavescope.syntax.directives import blank_spans
from wavescope.syntax.words import find_word, words_of
from wavescope.values.relevance import Relevance

_CHECK_NAME = re.compile(r"(?i)assert|check|verify|enforce|expect|require")
_LAUNCH_ARGUMENTS = re.compile(r"<<<[^;]{0,2000}?>>>\s*\(")
_CONTROLLED_BLOCK = re.compile(r"\n(?:if|for|while|switch|else|\} else)\b[^{}\n]*\{")  # lines are stripped
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
_ACTS = re.compile(r"<<<|[^=!<>]=[^=]|[(,]\s*&|\+\+|--")  # launches, assigns, or lends a variable
_TELLING_WORD = re.compile(r"(?:32|64)[uUlL]*$|cu|hip|.*?(?i:warp|wave|lane|width|thread)")
_NEAR = 40  # characters


@lru_cache(maxsize=4096)
def is_check(name: str) -> bool:
    return bool(_CHECK_NAME.search(name))


def without_launch_arguments(code: str) -> str:
    """They are parsed when a launch needs them, and once for all launches that share them."""
    return _emptied(code, _LAUNCH_ARGUMENTS) if "<<<" in code else code


def without_idle_checks(code: str, words: Set[str], relevance: Relevance) -> str:
    """Blanks the checks in host code that have nothing to do with widths or launches. `words` are the code's."""
    if not relevance.wave_names.isdisjoint(words):  # then any variable may hold a width
        return code

    def is_idle(arguments: str) -> bool:
        named = words_of(bare := _STRING.sub("", arguments))
        return (
            relevance.launching_names.isdisjoint(named) and not _ACTS.search(bare) and not any(map(_is_telling, named))
        )

    idle = []
    for name in filter(is_check, filter(str.isupper, words)):
        for start in find_word(code, name):
            opening = start + len(name)
            close = closing(code, opening) if code.startswith("(", opening) else -1
            if close > 0 and _is_statement(code, start, close) and is_idle(code[opening:close]):
                idle.append((start, close))
    return blank_spans(code, sorted(idle))


def without_nested_statements(function: str) -> str:
    """For a kernel of which only the outermost declarations count."""
    return _emptied(function, _CONTROLLED_BLOCK)


@lru_cache(maxsize=4096)
def _is_telling(word: str) -> bool:
    """Whether it may be a width that a caller passed in, or a function of the runtime."""
    return bool(_TELLING_WORD.match(word))


def _is_statement(code: str, start: int, end: int) -> bool:
    return code.startswith(";", end) and code[max(start - _NEAR, 0) : start].rstrip()[-1:] in ";{})"


def _emptied(code: str, up_to_bracket: re.Pattern[str]) -> str:
    insides = [(0, 0)]
    for found in up_to_bracket.finditer(code):
        if found.end() > insides[-1][1] and (close := closing(code, found.end() - 1)) > 0:
            insides.append((found.end(), close - 1))
    return blank_spans(code, insides[1:])
