"""Takes out of a function, before it is parsed, the text that evaluation will not read. Offsets stay as they are.

Much of a launcher is checks of tensors, and the arguments of launches that dispatch macros repeat.
"""

import re
from collections.abc import Callable, Iterator, Set
from functools import lru_cache

from wavescope.syntax.brackets import closing
from wavescope.syntax.words import find_word, words_of

_CHECK_NAME = re.compile(r"(?i)assert|check|verify|enforce|expect|require")
_LAUNCH_ARGUMENTS = re.compile(r">>>\s*\(")
_CONTROLLED_BLOCK = re.compile(r"\n(?:if|for|while|switch|else|\} else)\b[^{}\n]*\{")  # lines are stripped
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"')
# What a check may do besides testing data: test a width, call the runtime, launch, assign or lend a variable.
_ACTS = re.compile(r"<<<|[^=!<>]=[^=]|[(,]\s*&|\+\+|--")
_TELLING_WORD = re.compile(r"(?:32|64)[uUlL]*$|cu|hip|.*?(?i:warp|wave|lane|width|thread)")


@lru_cache(maxsize=4096)
def is_check(name: str) -> bool:
    return bool(_CHECK_NAME.search(name))


def without_launch_arguments(code: str) -> str:
    """They are parsed when a launch needs them, and once for all launches that share them."""
    if "<<<" not in code:
        return code
    openings = (found.end() - 1 for found in _LAUNCH_ARGUMENTS.finditer(code))
    return _emptied(code, openings, lambda _: True)


def without_idle_checks(code: str, words: Set[str], bears_on_waves: Callable[[str], bool]) -> str:
    """Empties the checks that have nothing to do with widths or launches. `words` are those of the code."""

    def is_idle(arguments: str) -> bool:
        bare = _STRING.sub("", arguments)
        return not _ACTS.search(bare) and not any(map(bears_on_waves, words_of(bare)))

    names = (name for name in words if name.isupper() and is_check(name))
    ends = (start + len(name) for name in names for start in find_word(code, name))
    return _emptied(code, (end for end in ends if code.startswith("(", end)), is_idle)


def without_nested_statements(function: str) -> str:
    """For a kernel of which only the outermost declarations count."""
    return _emptied(function, (found.end() - 1 for found in _CONTROLLED_BLOCK.finditer(function)), lambda _: True)


def may_name_a_width(word: str) -> bool:
    """Or a function of the runtime."""
    return bool(_TELLING_WORD.match(word))


def _emptied(code: str, openings: Iterator[int], is_unread: Callable[[str], bool]) -> str:
    pieces, copied = [], 0
    for opening in sorted(openings):
        close = closing(code, opening) - 1 if opening >= copied else -1
        if close > 0 and is_unread(code[opening + 1 : close]):
            pieces += [code[copied : opening + 1], " " * (close - opening - 1)]
            copied = close
    return "".join(pieces) + code[copied:]
