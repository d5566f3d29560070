"""Turns Python text into a syntax tree whose columns count characters.

The standard library's parser is exact and quick, but knows only the syntax of the Python that runs it. Where it fails,
tree-sitter finds the newer constructs, and they are overwritten with older ones of the same length.
"""

import ast
import re
import warnings
from collections.abc import Iterator
from functools import cache

import tree_sitter
import tree_sitter_python

from wavescope.errors import WavescopeError
from wavescope.syntax.masking import blank

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_LAZY_IMPORT = re.compile(r"^([ \t]*)lazy([ \t]+)(import|from)\b", re.MULTILINE)
_TYPE_PARAMETERS = re.compile(
    r"^([ \t]*(?:async[ \t]+def|def|class|type)[ \t]+\w+[ \t]*)(\[(?:[^][]|\[[^][]*\])*\])", re.M
)
# A string that is not closed runs to the end of its line or of the file, so that no text is searched twice.
_COMMENT_OR_STRING = re.compile(
    r'''\#[^\n]*+ | """(?:[^"\\]++|\\.|"(?!""))*+(?:""")? | "(?:[^"\\\n]++|\\.)*+"?'''
    r"""| '''(?:[^'\\]++|\\.|'(?!''))*+(?:''')? | '(?:[^'\\\n]++|\\.)*+'?""",
    re.VERBOSE | re.DOTALL,
)
_FUNCTION_HEAD = re.compile(r"\n([ \t]{0,40})(?:async )?def \w+\(")
_BODY_START = re.compile(r"[^\n:]*+:(?:[ \t]*+\n)++([ \t]++)")
_AS_ROUND = str.maketrans("[]{}", "()()")
_LONGEST_HEAD = 20_000
_NEWER = "(string) @each (type_alias_statement) @each (except_clause) @each (type_parameter) @each"


def parse(text: str, first_line: int = 1) -> list[ast.stmt]:
    """Raises a `WavescopeError` that names the cause. With a later `first_line`, the text is an indented block."""
    if first_line > 1:
        [holder] = parse("\n" * (first_line - 2) + "if 1:\n" + text)
        assert isinstance(holder, ast.If)
        return holder.body
    narrow = one_byte_each(text)
    try:
        try:
            return _strictly(narrow).body
        except SyntaxError:
            return _strictly(_in_older_syntax(narrow)).body
    except SyntaxError as error:
        raise WavescopeError(f"does not parse as Python: line {error.lineno or 1}: {error.msg}") from error
    except (RecursionError, MemoryError) as error:
        raise WavescopeError("does not parse as Python: it nests too deeply") from error


def without_bodies(text: str, code: str) -> tuple[str, dict[int, int]]:
    """The text with an empty tuple over each outer function's body, and where those start and end.

    `code` is the masked text. Most bodies are never needed, and a tree takes forty times the memory of its source.
    """
    pieces, bodies, copied = [], {}, 0
    for head in _FUNCTION_HEAD.finditer(code):
        if head.start() < copied or not (first := _BODY_START.match(code, _after_brackets(code, head.end()))):
            continue
        after = _dedent(len(head[1])).search(code, first.end())
        start, end = first.start(1), len(code[first.end() : after.start() if after else None].rstrip()) + first.end()
        if len(first[1]) > len(head[1]) and (lines := text.count("\n", start, end)) and code.count("\n", start, end):
            pieces += [text[copied : first.end()], "(", "\n" * lines, ")".rjust(end - text.rfind("\n", 0, end) - 1)]
            bodies[start], copied = end, end
    return "".join(pieces) + text[copied:], bodies


def _after_brackets(code: str, inside: int) -> int:
    depth, at = 1, inside
    while depth and (end := code.find(")", at, inside + _LONGEST_HEAD) + 1):
        depth, at = depth + code.count("(", at, end) - 1, end
    return at


@cache
def _dedent(columns: int) -> re.Pattern[str]:
    return re.compile(rf"\n(?<!\\\n)[ \t]{{0,{columns}}}[^\s)\]}}]")


def statement_starts(code: str) -> list[int]:
    """Where each logical line of masked text starts, with its indentation."""
    starts, depth, end = [0], 0, 0
    for line in code.translate(_AS_ROUND).split("\n"):
        depth, end = max(depth + line.count("(") - line.count(")"), 0), end + len(line) + 1
        if not depth and not line.endswith("\\"):
            starts.append(end)
    return starts


def parse_expression(source: str, offset: int) -> ast.expr | None:
    """For a field of an f-string. All of it counts as lying on line 1, at the file's offsets."""
    try:
        statement = _strictly(f"({one_byte_each(source)})".replace("\n", " ")).body[0]
    except (SyntaxError, RecursionError, MemoryError):
        return None
    for node in ast.walk(statement):
        if isinstance(node, ast.expr | ast.keyword):
            node.col_offset, node.end_col_offset = node.col_offset + offset - 1, (node.end_col_offset or 0) + offset - 1
    return statement.value if isinstance(statement, ast.Expr) else None


def one_byte_each(text: str) -> str:
    """Parsers count bytes. A letter stands in for each wide character, since it may be part of a name."""
    return text if text.isascii() else _NOT_ASCII.sub(lambda wide: chr(ord("a") + ord(wide[0]) % 26), text)


def masked(text: str) -> str:
    """With comments and the insides of strings blanked. That includes their line ends, so take lines from the text."""
    return _COMMENT_OR_STRING.sub(_blanked, text)


def comments(text: str) -> Iterator[re.Match[str]]:
    return (match for match in _COMMENT_OR_STRING.finditer(text) if match[0][0] == "#")


def _blanked(match: re.Match[str]) -> str:
    found = match[0]
    return " " * len(found) if found[0] == "#" or len(found) < 2 else '"'.ljust(len(found) - 1) + '"'


def _strictly(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):  # of escapes such as "\d"
        return ast.parse(text)


@cache
def _grammar() -> tuple[tree_sitter.Parser, tree_sitter.Query]:
    language = tree_sitter.Language(tree_sitter_python.language())
    return tree_sitter.Parser(language), tree_sitter.Query(language, _NEWER)


def _in_older_syntax(text: str) -> str:
    text = _LAZY_IMPORT.sub(r"\1\3\2    ", text)
    text = _TYPE_PARAMETERS.sub(lambda found: found[1] + _spaces(found[2]), text)  # tree-sitter lacks their defaults
    parser, query = _grammar()
    data, copied = bytearray(text.encode()), 0
    found = tree_sitter.QueryCursor(query).captures(parser.parse(bytes(data)).root_node).get("each", [])
    for node in sorted(found, key=lambda node: node.start_byte):
        if node.start_byte >= copied and (older := _older(node, text[node.start_byte : node.end_byte])):
            copied = node.start_byte + len(older)
            data[node.start_byte : copied] = older.encode()
    return data.decode()


def _older(node: tree_sitter.Node, written: str) -> str:
    """What to write over the start of a construct; empty to leave it."""
    if node.type == "type_alias_statement":
        return "_=0; " if written.startswith("type ") else ""
    if node.type == "type_parameter":
        return _spaces(written) if node.parent and node.parent.type.endswith("_definition") else ""
    if node.type == "except_clause":
        head = written.partition(":")[0]
        return head.replace(",", "|") if "(" not in head else ""
    prefix = written[: len(written) - len(written.lstrip("fFtTrR"))].lower()
    if node.has_error or not ("f" in prefix or "t" in prefix):
        return ""
    # What a string holds is read from the source, so only its extent matters here.
    return (
        f'"""{blank(written[3:-3])}"""'
        if "\n" in written[3:-3] and "\n" not in written[:3] + written[-3:]
        else f'"{_spaces(written[1:-1])}"'
    )


def _spaces(text: str) -> str:
    """Blank, and continued over its line ends."""
    return blank(text).replace(" \n", "\\\n")
