"""Parses CMake into commands and blocks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from wavescope.discover.build.script_tree import Unreadable

_TOKEN = re.compile(
    r"""\s*+(?:
      (?P<comment>\#\[(?P<c>=*+)\[.*?(?:\](?P=c)\]|\Z) | \#[^\n]*+)
    | \[(?P<b>=*+)\[(?P<bracket>.*?)(?:\](?P=b)\]|\Z)
    | "(?P<quoted>(?:[^"\\]++|\\.)*+)"?
    | (?P<paren>[()])
    | (?P<bare>(?:[^\s()\#"\\]++|\\.?|"[^"\n]*+")++)
    | \Z)""",
    re.VERBOSE | re.DOTALL,
)
_BLOCKS = frozenset({"if", "foreach", "while", "function", "macro", "block"})


class Argument(NamedTuple):
    text: str
    quoted: bool
    line: int


@dataclass(slots=True)
class Command:
    name: str  # in lower case
    arguments: list[Argument]
    body: list["Command"] = field(default_factory=list)
    otherwise: list["Command"] = field(default_factory=list)  # an `elseif` is an `if` in here


def parse_cmake(text: str) -> list[Command]:
    script: list[Command] = []
    current = script
    open_blocks: list[tuple[Command, list[Command]]] = []  # with the list to go back to
    for command in _commands(text):
        if command.name in ("else", "elseif") and open_blocks:
            current = open_blocks[-1][0].otherwise
            if command.name == "elseif":
                command.name = "if"
                current.append(command)
                open_blocks[-1] = command, open_blocks[-1][1]
                current = command.body
        elif command.name.startswith("end") and command.name[3:] in _BLOCKS and open_blocks:
            current = open_blocks.pop()[1]
        else:
            current.append(command)
            if command.name in _BLOCKS:
                open_blocks.append((command, current))
                current = command.body
    if open_blocks:
        raise Unreadable(f"an {open_blocks[-1][0].name}() block is never closed")
    return script


def _commands(text: str) -> Iterator[Command]:
    name, depth, line, counted = "", 0, 1, 0
    arguments: list[Argument] = []
    unclosed = 0  # brackets of a generator expression that white space has split
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup
        if kind is None or kind == "comment":
            continue
        line += text.count("\n", counted, token.start(kind))
        counted, spelling = token.start(kind), token[kind]
        if kind == "paren":
            depth += 1 if spelling == "(" else -1
            if depth <= 0:
                yield Command(name.lower(), arguments)
                name, depth, arguments, unclosed = "", 0, [], 0
            elif depth > 1 or spelling == ")":
                arguments.append(Argument(spelling, False, line))
        elif not depth:
            name = spelling
        else:
            if unclosed > 0 and len(arguments[-1].text) < 4096:
                gap = "\n" * (line - arguments[-1].line - arguments[-1].text.count("\n")) or " "
                arguments[-1] = arguments[-1]._replace(text=arguments[-1].text + gap + spelling)
            else:
                arguments.append(Argument(spelling, kind != "bare", line))
            if kind == "bare":
                unclosed = max(0, unclosed + spelling.count("$<") - spelling.count(">"))
    if depth:
        raise Unreadable(f"the arguments of {name[:40]}() are never closed")
