"""Parses one function or declaration with tree-sitter."""

import re
import time
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from wavescope import limits

if TYPE_CHECKING:
    from tree_sitter import Node, Parser, Tree

_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_ALWAYS_QUICK_BYTES = 20_000
_CHUNK_BYTES = 4096


@cache
def _parser(cuda_syntax: bool) -> "Parser":
    import tree_sitter_cpp
    import tree_sitter_cuda
    from tree_sitter import Language, Parser

    return Parser(Language((tree_sitter_cuda if cuda_syntax else tree_sitter_cpp).language()))


def parse(code: str) -> "Tree | None":
    """The syntax tree, in which byte offsets equal those of `code`; None past the time limit."""
    source = (code if code.isascii() else _NON_ASCII.sub("_", code)).encode()
    parser = _parser("<<<" in code or "__shared__" in code or "__constant__" in code)
    if len(source) < _ALWAYS_QUICK_BYTES:
        return parser.parse(source)
    # Past the deadline the source ends early. The parser's own progress callback would cost a sixth of its time.
    deadline = time.monotonic() + limits.MAX_PARSE_SECONDS
    tree = parser.parse(lambda at, _: source[at : at + _CHUNK_BYTES] if time.monotonic() < deadline else b"")
    return tree if time.monotonic() < deadline else None


def syntax_errors(node: "Node") -> Iterator[tuple[int, int]]:
    """The ranges that the grammar did not understand; an empty one where it missed a token."""
    if node.is_error or node.is_missing:
        yield node.start_byte, node.end_byte
    elif node.has_error:
        for child in node.children:
            yield from syntax_errors(child)
