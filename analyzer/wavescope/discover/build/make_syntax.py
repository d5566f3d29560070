"""Parses a Makefile into assignments, conditionals, includes and rules."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_ASSIGNMENT = re.compile(r"(?:(?:override|export|private)\s+)*+([^\s:=+?!]++)\s*+(:{0,3}=|[+?!]=)")
_DIRECTIVE = re.compile(
    r"\s*+(else\s++)?(ifn?eq|ifn?def|else|endif|[-s]?include|define|endef|undefine)(?![\w.-])(?!\s*[:+?]?=)"
)
_EVALUATED = re.compile(r"\$\(eval\s+(.*)\)", re.DOTALL)
_COMMENT = re.compile(r"(?<!\\)#.*", re.DOTALL)
_BRACKET_OR_MARK = re.compile(r"[(){}]|\s+|[,:;]")


class Text(NamedTuple):
    """Unexpanded text, in which a continued line keeps its line break."""

    text: str
    line: int

    def after(self, offset: int) -> "Text":
        return Text(self.text[offset:], self.line + self.text.count("\n", 0, offset))


class Assignment(NamedTuple):
    name: str
    operator: str
    value: Text
    overrides: bool = False  # so that later assignments do nothing, unless they too say `override`


class TargetAssignment(NamedTuple):
    targets: Text
    assignment: Assignment


class Include(NamedTuple):
    names: Text


class RuleHead(NamedTuple):
    targets: Text
    prerequisites: Text
    pattern: Text | None = None  # of a static pattern rule


class Recipe(NamedTuple):
    command: Text


class Expansion(NamedTuple):
    """A line that is only a call, such as `$(eval ...)`."""

    call: Text


@dataclass
class Conditional:
    test: str
    operands: Text
    body: list["Statement"] = field(default_factory=list)
    otherwise: list["Statement"] = field(default_factory=list)


Statement = Assignment | TargetAssignment | Include | RuleHead | Recipe | Expansion | Conditional


def split_outside_brackets(source: Text, separator: str) -> list[Text]:
    """Split at `,`, `:` or `;`, or at white space for a blank separator."""
    parts, depth, start, line = [], 0, 0, source.line
    for mark in _BRACKET_OR_MARK.finditer(source.text):
        if mark[0] in "({":
            depth += 1
        elif mark[0] in ")}":
            depth = max(0, depth - 1)
        elif not depth and mark[0].strip() == separator.strip():
            parts.append(Text(source.text[start : mark.start()], line))
            line += source.text.count("\n", start, mark.end())
            start = mark.end()
    return [*parts, Text(source.text[start:], line)]


def parse_make(text: str) -> list[Statement]:
    script: list[Statement] = []
    current, in_rule = script, False
    open_blocks: list[tuple[Conditional, list[Statement]]] = []  # with the list to go back to
    lines = _logical_lines(text)
    for line in lines:
        if in_rule and line.text.startswith("\t"):
            current.append(Recipe(line))
            continue
        line = Text(_COMMENT.sub("", line.text).strip(), line.line)
        directive = _DIRECTIVE.match(line.text)
        if not directive:
            if line.text:
                statements = _plain_line(line)
                current += statements
                in_rule = isinstance(statements[0], RuleHead)
            continue
        keyword, rest = directive[2], line.after(directive.end())
        if keyword.startswith("if"):
            conditional = Conditional(keyword, rest)
            if directive[1] and open_blocks:
                outer, current = open_blocks.pop()
                outer.otherwise.append(conditional)
            else:
                current.append(conditional)
            open_blocks.append((conditional, current))
            current = conditional.body
        elif keyword == "else" and open_blocks:
            current = open_blocks[-1][0].otherwise
        elif keyword == "endif" and open_blocks:
            current = open_blocks.pop()[1]
        elif keyword == "define":
            name = rest.text.strip(" \t:+?=")
            operator = rest.text.partition(name)[2].strip() if name else ""
            current.append(Assignment(name, operator or "=", _definition(lines, line.line + 1)))
        elif keyword == "undefine":
            current.append(Assignment(rest.text.strip(), "undefine", Text("", line.line)))
        elif keyword.endswith("include"):
            current.append(Include(rest))
    return script


def _logical_lines(text: str) -> Iterator[Text]:
    number = 1
    for line in re.split(r"(?<!\\)\n", text):
        yield Text(line.replace("\\\n", "\n"), number)
        number += line.count("\n") + 1


def _definition(lines: Iterator[Text], first_line: int) -> Text:
    body = []
    for line in lines:
        if line.text.strip() == "endef":
            break
        body.append(line.text)
    return Text("\n".join(body), first_line)


def _plain_line(line: Text) -> list[Statement]:
    if (call := _EVALUATED.fullmatch(line.text)) and (assignment := _ASSIGNMENT.match(call[1])):
        return [Assignment(assignment[1], assignment[2], Text(call[1][assignment.end() :], line.line))]
    if assignment := _ASSIGNMENT.match(line.text):
        overrides = "override" in line.text[: assignment.start(1)]
        return [Assignment(assignment[1], assignment[2], line.after(assignment.end()), overrides)]
    targets, *others = split_outside_brackets(line, ":")
    if not others:
        return [Expansion(line)]
    rest = line.after(len(line.text) - len(line.text[len(targets.text) :].lstrip(": \t")))
    if assignment := _ASSIGNMENT.match(rest.text):
        return [TargetAssignment(targets, Assignment(assignment[1], assignment[2], rest.after(assignment.end())))]
    prerequisites, *commands = split_outside_brackets(rest, ";")
    *pattern, prerequisites = split_outside_brackets(prerequisites, ":")
    return [RuleHead(targets, prerequisites, *pattern[:1]), *map(Recipe, commands)]
