"""Macro expansion that remembers where each piece of the result was written."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Set
from functools import lru_cache
from typing import NamedTuple

from wavescope import limits
from wavescope.syntax.text import Text
from wavescope.syntax.words import find_word, split_words

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_LITERAL = re.compile(_STRING)
_WORD = re.compile(r"\w+")
_ARGUMENT_MARK = re.compile(rf"{_STRING}|[(),]")
_BODY_TOKEN = re.compile(rf"\w++|{_STRING}|(?<!\s)\s*+##\s*|##\s*|#\s*\w+")
_OPENING = re.compile(r"\s*\(")
_LAMBDA = re.compile(r"\s*\[[&=]?\]")
_CHARACTERS_PER_TOKEN = 5


class Definition(NamedTuple):
    parameters: list[str] | None
    body: str
    path: str
    body_start: int


class ExpansionTooLarge(Exception):
    pass


class Expander:
    """`lookup` gives the macro that one of `names` stands for, if it is to be expanded."""

    def __init__(self, names: frozenset[str], lookup: Callable[[str], Definition | None]) -> None:
        self._names = names
        self._lookup = lookup
        self._known_bodies: dict[str, frozenset[str]] = {}
        self._budget = limits.MAX_EXPANDED_TOKENS * _CHARACTERS_PER_TOKEN

    def expand(self, text: Text) -> Text:
        return self._expand(text, split_words(text.string), frozenset(), 0)

    def _expand(self, text: Text, words: Iterable[str], hidden: frozenset[str], depth: int) -> Text:
        """`words` holds at least those of the text."""
        if depth > limits.MAX_MACRO_DEPTH:
            raise ExpansionTooLarge
        named = self._names.intersection(words)
        wanted = named and {word for word in named if word not in hidden and self._lookup(word)}
        if not wanted:
            return text
        result, copied = Text(), 0
        for word in _find_words(text.string, wanted):
            if word.start() >= copied and (use := self._use(text, word, hidden, depth)):
                result.append(text, copied, word.start())
                result.append(use[0])
                copied = use[1]
        result.append(text, copied)
        return result

    def _use(self, text: Text, word: re.Match[str], hidden: frozenset[str], depth: int) -> tuple[Text, int] | None:
        """The expansion of the macro use at `word`, and where that use ends."""
        macro = self._lookup(word[0])
        assert macro is not None
        if macro.parameters is None and (renamed := self._lookup(macro.body.strip())) and renamed.parameters:
            macro = renamed
        end, arguments = word.end(), []
        if macro.parameters is not None:
            opening = _OPENING.match(text.string, end)
            spans = _split_arguments(text.string, opening.end()) if opening else []
            # A dispatch macro repeats its lambda once per case; left alone, it reads as one call.
            if not spans or any(_LAMBDA.match(text.string, start) for start, _ in spans):
                return None
            end, arguments = spans[-1][1] + 1, _bind(macro.parameters, spans)
        place, outer = text.locate(word.start(), end)
        body = Text.at(macro.body, macro.path, macro.body_start, (*outer, place))
        words = [*self._macros_in(macro.body)]
        if arguments:
            given = {name: _trimmed(text, *span) for name, span in arguments}
            body = self._substitute(body, given, words, hidden, depth)
        self._budget -= len(body.string) + 1
        if self._budget < 0:
            raise ExpansionTooLarge
        words = split_words(body.string) if "##" in macro.body else words
        return self._expand(body, words, hidden | {word[0]}, depth + 1), end

    def _macros_in(self, body: str) -> frozenset[str]:
        if body not in self._known_bodies:
            self._known_bodies[body] = self._names.intersection(split_words(body))
        return self._known_bodies[body]

    def _substitute(
        self, body: Text, arguments: dict[str, Text], words: list[str], hidden: frozenset[str], depth: int
    ) -> Text:
        """Adds the words of the arguments to `words`."""
        result, copied = Text(), 0
        expanded: dict[str, Text] = {}
        for token, name, is_pasted in _parameter_uses(body.string, tuple(arguments)):
            result.append(body, copied, token.start())
            copied = token.end()
            if not name:
                continue
            if token[0][0] == "#":
                quoted = " ".join(arguments[name].string.split()).replace("\\", "\\\\").replace('"', '\\"')
                result.append_instead(f'"{quoted}"', body, token.start())
            elif not arguments[name].string and result.string.rstrip().endswith(",") and name == "__VA_ARGS__":
                result = result.slice(0, result.string.rindex(","))
            elif is_pasted:
                result.append(arguments[name])
            else:
                if name not in expanded:
                    own = split_words(arguments[name].string)
                    expanded[name] = self._expand(arguments[name], own, hidden, depth + 1)
                    words += own if expanded[name] is arguments[name] else split_words(expanded[name].string)
                result.append(expanded[name])
            if len(result.string) > self._budget:
                raise ExpansionTooLarge
        result.append(body, copied)
        return result


@lru_cache(maxsize=1024)
def _parameter_uses(body: str, parameters: tuple[str, ...]) -> list[tuple[re.Match[str], str, bool]]:
    """Each parameter in a macro's body and whether it is pasted, and each `##`, which has no name."""
    named = ((token, token[0].lstrip("# \t\n")) for token in _BODY_TOKEN.finditer(body))
    return [(token, name, _is_pasted(body, token)) for token, name in named if not name or name in parameters]


def _is_pasted(body: str, token: re.Match[str]) -> bool:
    return "##" in body and (body[: token.start()].rstrip().endswith("##") or body[token.end() :].lstrip()[:2] == "##")


def _find_words(string: str, words: Set[str]) -> list[re.Match[str]]:
    """In order, and not inside string literals."""
    starts = sorted(start for word in words for start in find_word(string, word))
    literals = [literal.span() for literal in _LITERAL.finditer(string)] if '"' in string else []
    outside = (start for start in starts if not literals or _is_outside(start, literals))
    return [match for start in outside if (match := _WORD.match(string, start))]


def _is_outside(offset: int, spans: list[tuple[int, int]]) -> bool:
    index = bisect_right(spans, (offset, offset)) - 1
    return index < 0 or spans[index][1] <= offset


def _trimmed(text: Text, start: int, end: int) -> Text:
    string = text.string[start:end]
    return text.slice(end - len(string.lstrip()), start + len(string.rstrip()))


def _split_arguments(string: str, start: int) -> list[tuple[int, int]]:
    spans, depth = [], 1
    for mark in _ARGUMENT_MARK.finditer(string, start):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if not depth or (depth == 1 and mark[0] == ","):
            spans.append((start, mark.start()))
            start = mark.end()
            if not depth:
                return spans
    return []


def _bind(parameters: list[str], spans: list[tuple[int, int]]) -> list[tuple[str, tuple[int, int]]]:
    end = spans[-1][1]
    bound = []
    for index, name in enumerate(parameters):
        span = spans[index] if index < len(spans) else (end, end)
        if name.endswith("..."):
            name, span = name[:-3].strip() or "__VA_ARGS__", (span[0], end)
        bound.append((name, span))
    return bound
