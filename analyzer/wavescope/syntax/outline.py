"""Splits a file into functions and declarations.

Braces decide the boundaries, so a construct that the grammar does not know costs one function and not the rest of
the file. Each function is then parsed on its own.
"""

import re
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from wavescope.syntax.brackets import arguments, closing
from wavescope.syntax.heads import Head, read_head

DeclarationKind = Literal[
    "class", "enum", "variable", "alias", "namespace-alias", "using", "prototype", "invocation", "assertion"
]
ANONYMOUS = "(anonymous)"

_BOUNDARY = re.compile(r"[{};(]")
_LEAD_IN = re.compile(r"(?:\s++|(?:public|private|protected)\s*:(?!:))*+")
_INVOCATION = re.compile(r"(_*[A-Z][A-Z0-9_]*+|[a-z]\w*+)[ \t]*\(")
_AFTER_INVOCATION = re.compile(r"[ \t]*+(?:;|\n\s*+(?![{:(]|const\b|noexcept\b|try\b|->)|\Z|(?=[A-Z_]{2,}\w*\())")
_NAMESPACE = re.compile(r"(?:^|\s)namespace\b\s*([\w:\s]*)")
_POINTER_NAME = re.compile(r"\(\s*(?:\w+\s*)?\*\s*(\w+)\s*\)\s*[(\[]")  # to a function or an array
_LINKAGE = re.compile(r'\bextern\s*"[^"]*"\s*$')
_CONTINUES_EXPRESSION = re.compile(r"\s*[,>)=|&?+*/.-]")
_NAME = re.compile(r"[^\W\d]\w*")
_DECLARATOR = re.compile(r"(\w+)\s*(?:\[[^\]]*\]\s*)*(?:\{[^{}]*\}\s*)?(?:,|$)")


class Declaration(Struct, array_like=True):
    """Anything at namespace or class scope that is not a function definition."""

    kind: DeclarationKind
    names: list[str]  # for a `using`, the one path that it names; for an enum, its enumerators
    scope: str
    start: int
    end: int
    body_start: int = 0  # the `{` of a class or an enum; the `(` of a prototype


class Definition(Struct):
    head: Head
    scope: str
    in_class: bool
    start: int
    body_start: int
    end: int


class Outline(Struct):
    definitions: list[Definition] = []
    declarations: list[Declaration] = []
    problem_at: int | None = None  # the first bracket without a partner


class _Scope(Struct):
    name: str
    opened_at: int
    declaration: Declaration | None = None  # a class's


@lru_cache(maxsize=4096)
def named_scope(scope: str) -> str:
    """Without anonymous namespaces."""
    return "::".join(part for part in scope.split("::") if part and part != ANONYMOUS)


def outline(code: str) -> Outline:
    """`code` has no comments, directives or attribute macros left."""
    return _Outliner(code).run()


class _Outliner:
    def __init__(self, code: str) -> None:
        self.code = code
        self.found = Outline()
        self.scopes = [_Scope("", 0)]
        self.start = 0  # of the declaration being read

    def run(self) -> Outline:
        position = self._begin(0)
        while boundary := _BOUNDARY.search(self.code, position):
            at = boundary.start()
            if boundary[0] == "(":
                position = self._skip_parentheses(at)
            elif boundary[0] == ";":
                self._statement(at)
                position = self._begin(at + 1)
            elif boundary[0] == "}":
                self._close_scope(at)
                position = self._begin(at + 1)
            else:
                position = self._brace(at)
        if len(self.scopes) > 1:
            self._problem(self.scopes[-1].opened_at)
        return self.found

    def _begin(self, position: int) -> int:
        """Start the next declaration, past any macro invocations that stand on their own."""
        while True:
            self.start = position = _LEAD_IN.match(self.code, position).end()  # type: ignore[union-attr]
            name = _INVOCATION.match(self.code, position)
            if not name or name[1] == "static_assert" or name[1] == self.scopes[-1].name.rpartition("::")[2]:
                return position
            close = closing(self.code, name.end() - 1)
            if close < 0 or not _AFTER_INVOCATION.match(self.code, close):
                return position
            self._declare("invocation", [name[1]], close)
            position = close

    def _skip_parentheses(self, at: int) -> int:
        if (close := closing(self.code, at)) > 0:
            return close
        self._problem(at)
        return self._resume_after(at)

    def _resume_after(self, at: int) -> int:
        """Past an unclosed bracket, go on after the next `}` that starts a line."""
        close = self.code.find("\n}", at)
        return self._begin(len(self.code) if close < 0 else close + 2)

    def _problem(self, at: int) -> None:
        if self.found.problem_at is None:
            self.found.problem_at = at

    def _declare(self, kind: DeclarationKind, names: list[str], end: int, body_start: int = 0) -> Declaration:
        declaration = Declaration(kind, names, self.scopes[-1].name, self.start, end, body_start)
        self.found.declarations.append(declaration)
        return declaration

    def _open_scope(self, name: str, at: int, declaration: Declaration | None = None) -> int:
        self.scopes.append(_Scope("::".join(filter(None, (self.scopes[-1].name, name))), at, declaration))
        return self._begin(at + 1)

    def _close_scope(self, at: int) -> None:
        if len(self.scopes) == 1:
            self._problem(at)
        elif declaration := self.scopes.pop().declaration:
            declaration.end = at + 1

    def _brace(self, at: int) -> int:
        text = self.code[self.start : at]
        if "namespace" in text and (namespace := _NAMESPACE.search(text)):
            return self._open_scope("".join(namespace[1].split()) or ANONYMOUS, at)
        if "extern" in text and _LINKAGE.search(text):
            return self._open_scope("", at)
        if self.code.startswith("{}", at) and _CONTINUES_EXPRESSION.match(self.code, at + 2):
            return at + 2
        head = read_head(self.code, self.start, at)
        if head.type_keyword and head.type_keyword != "enum" and not head.assigned:
            name = head.type_name or self._name_after_body(at)
            return self._open_scope(name, at, self._declare("class", [name], len(self.code), at))
        close = closing(self.code, at)
        if close < 0:
            self._problem(at)
            close = self.code.find("\n}", at) + 2
            close = close if close > 1 else len(self.code)
        if head.type_keyword == "enum":
            names = (_NAME.search(self.code, *span) for span in arguments(self.code, at, close))
            self._declare("enum", [name[0] for name in names if name], close, at)
        elif not head.callee or head.assigned or (head.has_initializer_list and text.rstrip()[-1] not in ")}."):
            return close
        else:
            scope = self.scopes[-1]
            self.found.definitions.append(Definition(head, scope.name, bool(scope.declaration), self.start, at, close))
        return self._begin(close)

    def _name_after_body(self, at: int) -> str:
        """The name in `typedef struct { ... } Name;`."""
        close = closing(self.code, at)
        name = _NAME.match(self.code[close : close + 200].lstrip()) if close > 0 else None
        return name[0] if name else ANONYMOUS

    def _statement(self, at: int) -> None:
        text = self.code[self.start : at]
        if not text:
            return
        if text.startswith("static_assert"):
            self._declare("assertion", [], at + 1)
            return
        head = read_head(self.code, self.start, at)
        if "namespace" in head.words and head.assigned:
            self._declare("namespace-alias", head.assigned, at + 1)
        elif "using" in head.words:
            path = "".join(re.sub(r"\b(?:using|namespace|typename)\b", "", text).split())
            self._declare("alias" if head.assigned else "using", head.assigned or [path], at + 1)
        elif "typedef" in head.words:
            self._declare("alias", _POINTER_NAME.findall(text)[:1] or head.words[-1:], at + 1)
        elif head.callee and not head.assigned:
            self._declare("prototype", [head.callee], at + 1, head.parameters_start)
        elif len(head.words) > 1 and (not head.type_keyword or len(head.words) > 2):
            names = head.assigned or _DECLARATOR.findall(text[-500:].rpartition(">")[2]) or head.words[-1:]
            self._declare("variable", names, at + 1)
