"""Evaluates CMake's arguments and conditions."""

import re
from collections import deque

from wavescope.discover.build.cmake_syntax import Argument
from wavescope.discover.build.script_reader import Machine
from wavescope.discover.build.script_tree import matches
from wavescope.discover.build.word_lists import (
    ANY,
    OFF,
    UNKNOWN,
    Truth,
    Value,
    Word,
    all_of,
    any_of,
    as_boolean,
    concatenate,
    is_exact,
    negate,
    only_for,
    scalar,
    texts,
    unsure,
)
from wavescope.discover.build.world import named_vendor, switch_vendor

UNSET = "!"  # before the name of an empty variable: whether it is not even defined

_MARKUP = re.compile(r"(\$(?:ENV|CACHE)?\{|\$<|[}>\n])")
_PLAIN = re.compile(r'[^\s;$"\\]+')
_REFERENCE = re.compile(r"\$\{(\w+)\}")
_UNARY = frozenset({"DEFINED", "EXISTS", "COMMAND", "POLICY", "TARGET", "TEST", "IS_DIRECTORY", "IS_ABSOLUTE"})
_BINARY = re.compile(r"(STR|VERSION_|PATH_)?(EQUAL|(LESS|GREATER)(_EQUAL)?)|MATCHES|IN_LIST|IS_NEWER_THAN")
_GLOB_OF_REGEX = {".*": "*", ".+": "?*", ".": "?", r"\.": ".", "[.]": "."}


def expand(machine: Machine, argument: Argument) -> Value:
    if _PLAIN.fullmatch(argument.text):
        return (Word(argument.text, True, machine.path, argument.line),)
    if reference := _REFERENCE.fullmatch(argument.text):
        value = machine.lookup(reference[1])
        machine.spend(len(value))
        return value
    text = argument.text.replace("\\\n", "\n").replace('\\"', "").replace('"', "").replace("\\\\", "\\")
    line = argument.line
    words: list[Word] = []
    stack: list[tuple[str, list[str | Value]]] = [("", [])]  # what opened each reference, and its pieces so far
    for token in filter(None, _MARKUP.split(text.replace("SHELL:", ""))):
        opener, pieces = stack[-1]
        if token[0] == "$" and token[-1] in "{<":
            stack.append((token, []))
        elif opener and token == ("}" if opener[-1] == "{" else ">"):
            stack.pop()
            stack[-1][1].append(_reference(machine, opener, pieces, line))
        elif token == "\n":
            # Words are made line by line, so that each knows its own.
            if opener:
                pieces.append(" ")
            else:
                words += concatenate(pieces, machine.path, line)
                pieces.clear()
            line += 1
        else:
            pieces.append(token)
    words += concatenate(stack[0][1], machine.path, line)
    machine.spend(len(words))
    return tuple(words)


def _reference(machine: Machine, opener: str, pieces: list[str | Value], line: int) -> Value:
    if opener == "$<":
        value = _generator_expression(machine, pieces, line)
    elif (name := scalar(concatenate(pieces, "", 0))) is None:
        value = UNKNOWN
    else:
        value = machine.lookup(name) if opener == "${" else machine.switch(name)
    machine.spend(len(value))
    return value


def _generator_expression(machine: Machine, pieces: list[str | Value], line: int) -> Value:
    colon = next((index for index, piece in enumerate(pieces) if isinstance(piece, str) and ":" in piece), None)
    if colon is None:
        return UNKNOWN
    before, _, after = str(pieces[colon]).partition(":")
    head = concatenate([*pieces[:colon], before], "", 0)
    body = concatenate([after.replace(",", " ") if before == "IF" else after, *pieces[colon + 1 :]], machine.path, line)
    truth: Truth
    match scalar(head):
        case "BUILD_INTERFACE":
            return body
        case "COMPILE_LANGUAGE" | "LINK_LANGUAGE" | "COMPILE_LANG_AND_ID":
            languages = (scalar(body) or ANY).split(",")[: 1 if before.endswith("_ID") else None]
            vendors = [switch_vendor(language) for language in languages]
            if "CXX" not in languages and machine.world.vendor in vendors:
                return (Word("1", compiler="gpu"),)
            if languages == ["CXX"] and before == "COMPILE_LANGUAGE":
                return (Word("1", compiler="host"),)
            truth = any_of(machine.world.vendor == vendor if vendor else None for vendor in vendors)
        case "BOOL":
            truth = truth_of(body)
        case "NOT":
            truth = None if any(word.compiler for word in body) else negate(truth_of(body))
        case "AND":
            truth = False if "0" in re.split("[ ,]", " ".join(texts(body))) else None
        case "0":
            return ()
        case "1":
            return only_for(head[0].compiler, body)
        case None | "IF":
            return unsure(body)
        case _:
            truth = None
    return UNKNOWN if truth is None else (Word(str(int(truth))),)


def truth_of(value: Value) -> Truth:
    if all(as_boolean(word.text) is False or word.text.endswith("-NOTFOUND") for word in value):
        return False
    return is_exact(value) or None


def regex_matches(regex: str | None, text: str) -> Truth:
    """Only simple patterns are tried, and as globs: a regular expression from the tree could run for ever."""
    if regex is None or ANY in text:
        return None
    verdicts = []
    for choice in regex.split("|"):
        core = choice.removeprefix("^").removesuffix("$")
        parts = re.findall(r"\.[*+]?|\\\.|\[\.\]|[\w/-]", core)
        if "".join(parts) != core:
            return None
        glob = "".join(_GLOB_OF_REGEX.get(part, part) for part in parts)
        verdicts.append(matches(text, "*" * (choice[:1] != "^") + glob + "*" * (choice[-1:] != "$")))
    return any(verdicts)


class Condition:
    def __init__(self, machine: Machine, arguments: list[Argument]) -> None:
        self._machine = machine
        self._rest = deque(arguments)

    def evaluate(self) -> Truth:
        truth = self._junction()
        return None if self._rest else truth

    def _take(self, *keywords: str) -> str | None:
        if self._rest and not self._rest[0].quoted and self._rest[0].text in keywords:
            return self._rest.popleft().text
        return None

    def _junction(self) -> Truth:
        """CMake gives AND and OR the same precedence."""
        truth = self._term()
        while keyword := self._take("AND", "OR"):
            truth = (all_of if keyword == "AND" else any_of)([truth, self._term()])
        return truth

    def _term(self) -> Truth:
        if self._take("NOT"):
            return negate(self._term())
        if self._take("("):
            truth = self._junction()
            return truth if self._take(")") else None
        test = self._take(*_UNARY)
        if not self._rest:
            return None
        left = self._rest.popleft()
        if test:
            return {"DEFINED": self._is_defined, "TARGET": self._is_target}.get(test, lambda _: None)(left)
        if len(self._rest) > 1 and _BINARY.fullmatch(self._rest[0].text):
            return self._compare(left, self._rest.popleft().text, self._rest.popleft())
        return truth_of(self._operand(left, is_name=True))

    def _is_defined(self, argument: Argument) -> Truth:
        name = (scalar(expand(self._machine, argument)) or "").removeprefix("ENV{").removesuffix("}")
        value = self._machine.lookup(name)
        if not value:
            return negate(truth_of(self._machine.variables.get(UNSET + name, UNKNOWN)))
        if texts(value) == [OFF]:  # an option that is off is still defined
            return None if name in self._machine.variables else False
        return is_exact(value) or None

    def _is_target(self, argument: Argument) -> Truth:
        """Answered only for the default build: `if(NOT TARGET x)` guards against a parent project."""
        name = scalar(expand(self._machine, argument))
        if name is None or "::" in name or not self._machine.world.defaults:
            return None
        return name in self._machine.trace.targets

    def _operand(self, argument: Argument, *, is_name: bool) -> Value:
        """An unquoted word is a variable if there is one of that name. `is_name` says to suppose that there is."""
        value = expand(self._machine, argument)
        name = scalar(value)
        if argument.quoted or name is None or as_boolean(name) is not None or name.isdigit():
            return value
        if name in self._machine.variables or is_name:
            return self._machine.tested(name, self._machine.lookup(name))
        return value if named_vendor(value) or not name.isidentifier() else UNKNOWN

    def _compare(self, left: Argument, operator: str, right: Argument) -> Truth:
        first = self._operand(left, is_name=False)
        if operator in ("STREQUAL", "EQUAL"):
            return self._machine.equal(first, self._operand(right, is_name=False))
        text = scalar(first)
        if operator == "MATCHES":
            pattern = expand(self._machine, right)
            if text is None and named_vendor(pattern):
                return self._machine.equal(first, pattern)
            return None if text is None or not text.isprintable() else regex_matches(scalar(pattern), text)
        if operator == "IN_LIST" and text is not None:
            members = self._operand(right, is_name=True)
            return text in texts(members) if is_exact(members) else None
        return None
