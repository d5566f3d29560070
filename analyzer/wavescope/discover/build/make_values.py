"""Expands make's variable references and functions.

A variable holds its words unexpanded, as `=` leaves them, so that both kinds of variable merge alike.
"""

import posixpath
import re
from collections.abc import Callable, Iterator

from wavescope.discover.build.make_syntax import Text, split_outside_brackets
from wavescope.discover.build.script_reader import Machine
from wavescope.discover.build.script_tree import absolute, locate, matches
from wavescope.discover.build.word_lists import (
    ANY,
    UNKNOWN,
    Value,
    Word,
    concatenate,
    either,
    is_exact,
    is_filled,
    scalar,
    unsure,
    with_specifiers_joined,
)
from wavescope.discover.build.world import compiler_vendor

_BRACKET = re.compile(r"[(){}]")
_SPECIAL = re.compile("[$\"';]")
_NAME = re.compile(r"\$[({](\w+)[)}]")
_WITHOUT_QUOTES = str.maketrans("", "", "\"'")
_FUNCTION = re.compile(r"([a-z-]+)\s")
_SUBSTITUTION = re.compile(r"([^:=]+):([^:=]*)=([^=]*)")


def deferred(source: Text, path: str) -> Value:
    words = split_outside_brackets(Text(with_specifiers_joined(source.text), source.line), " ")
    return tuple(Word(text, True, path, line) for text, line in words if text)


class Expander:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._expanding: set[str] = set()

    def text(self, source: Text, path: str) -> Value:
        return self.words(deferred(source, path))

    def words(self, value: Value) -> Value:
        expanded: list[Word] = []
        for word in value:
            if name := _NAME.fullmatch(word.text):
                result = self.variable(name[1])
            elif _SPECIAL.search(word.text):
                result = concatenate(self._pieces(word), word.path, word.line)
            else:
                result = (word,)
            self._machine.spend(len(result) + 1)
            expanded += result if word.sure else unsure(result)
        return tuple(expanded)

    def variable(self, name: str) -> Value:
        if name in self._expanding:
            return UNKNOWN
        self._expanding.add(name)
        value = self.words(self._machine.lookup(name))
        self._expanding.remove(name)
        return value

    def _pieces(self, word: Word) -> Iterator[str | Value]:
        text, start = word.text, 0
        while (dollar := text.find("$", start)) >= 0:
            yield text[start:dollar].translate(_WITHOUT_QUOTES)
            if text[dollar + 1 : dollar + 2] in ("(", "{"):
                start = _closing(text, dollar + 1) + 1
                self._machine.spend(1 + (start - dollar) // 16)
                yield self._reference(Text(text[dollar + 2 : start - 1], word.line), word.path)
            else:
                start = dollar + 2
                yield self._machine.variables.get(text[dollar + 1 : start], UNKNOWN)
        yield text[start:].translate(_WITHOUT_QUOTES)

    def _reference(self, inside: Text, path: str) -> Value:
        if function := _FUNCTION.match(inside.text):
            return self._call(function[1], split_outside_brackets(inside.after(function.end()), ","), path)
        if parts := _SUBSTITUTION.fullmatch(inside.text):
            name, old, new = (self.text(Text(part, inside.line), path) for part in parts.groups())
            lead = "" if "%" in parts[2] else "%"
            patterns = (concatenate([lead, pattern], path, inside.line) for pattern in (old, new))
            return self._rewrite("patsubst", [*patterns, self.variable(scalar(name) or "")])
        return self.variable(scalar(self.text(inside, path)) or "")

    def _call(self, function: str, sources: list[Text], path: str) -> Value:
        machine = self._machine
        if function in ("info", "warning", "error"):
            return ()
        if function == "foreach" and len(sources) == 3:
            items = self.text(sources[1], path)
            rounds = (
                self._with({sources[0].text.strip(): (item._replace(sure=True),)}, sources[2], path) for item in items
            )
            results = tuple(word for result in rounds for word in result)
            return results if is_exact(items) else unsure(results)
        arguments = [self.text(source, path) for source in sources]
        match function, arguments:
            case "strip" | "sort", [value]:
                return value
            case "wildcard", [patterns]:
                found = machine.glob(patterns)
                here = f"{absolute(machine.folder)}/"
                return tuple(word._replace(text=word.text.removeprefix(here)) for word in found)
            case "if", [condition, then, *otherwise]:
                choices, filled = [then, otherwise[0] if otherwise else ()], is_filled(condition)
                return either(choices) if filled is None else choices[not filled]
            case "call", [name, *values] if (callee := scalar(name)) in machine.variables:
                bound = {str(index): value for index, value in enumerate(values, 1)}
                return self._with(bound, Text(f"$({callee})", sources[0].line), path)
            case "shell", [command]:
                return self._shell(command)
            case "filter" | "filter-out", [patterns, value] if is_exact(patterns) and is_exact(value):
                machine.spend(len(patterns) * len(value) // 8)
                if all(word.text.isprintable() for word in value):
                    wanted = function == "filter"
                    return tuple(word for word in value if any(matches(word.text, p.text) for p in patterns) == wanted)
                return UNKNOWN
            case "filter" | "filter-out", [_, value]:
                return unsure(value)
        return self._rewrite(function, arguments)

    def _with(self, bound: dict[str, Value], body: Text, path: str) -> Value:
        variables = self._machine.variables
        shadowed = {name: variables.get(name, UNKNOWN) for name in bound}
        variables.update(bound)
        result = self.text(body, path)
        variables.update(shadowed)
        return result

    def _shell(self, command: Value) -> Value:
        spelled = [word.text for word in command]
        if spelled == ["pwd"]:
            return (Word(absolute(self._machine.folder)),)
        if spelled[:1] in (["which"], ["command"]):
            for word in command:
                if vendor := compiler_vendor(word.text):
                    return (word,) if vendor == self._machine.world.vendor else self._machine.world.switch(vendor)
        self._machine.mention(command)  # `find -name '*.cu'` may name any source
        return UNKNOWN

    def _rewrite(self, function: str, arguments: list[Value]) -> Value:
        *settings, value = arguments
        change = self._word_function(function, [ANY if (text := scalar(each)) is None else text for each in settings])
        if change is None:
            for argument in arguments:
                self._machine.mention(argument)
            return UNKNOWN
        place = next((word for each in settings for word in each if word.path), None)
        changed = (word._replace(text=change(word.text)[:1000]) for word in value)
        return tuple(
            word if word.path or not place else word._replace(path=place.path, line=place.line) for word in changed
        )

    def _word_function(self, function: str, settings: list[str]) -> Callable[[str], str] | None:
        match function, settings:
            case "addprefix", [prefix]:
                return lambda text: prefix + text
            case "addsuffix", [suffix]:
                return lambda text: text + suffix
            case "subst", [old, new] if old and ANY not in old:
                return lambda text: text.replace(old, new)
            case "patsubst", [old, new] if ANY not in old:
                return lambda text: substitute(old, new, text)
            case "notdir", []:
                return posixpath.basename
            case "basename", []:
                return lambda text: posixpath.splitext(text)[0]
            case "abspath" | "realpath", []:
                return lambda text: absolute(locate(self._machine.folder, text))
        return None


def _closing(text: str, opening: int) -> int:
    depth = 0
    for bracket in _BRACKET.finditer(text, opening):
        depth += 1 if bracket[0] in "({" else -1
        if not depth:
            return bracket.start()
    return len(text)


def substitute(old: str, new: str, text: str) -> str:
    before, percent, after = old.partition("%")
    if text == old or (percent and text.startswith(before) and text.endswith(after)):
        return new.replace("%", text[len(before) : len(text) - len(after)], 1)
    return text
