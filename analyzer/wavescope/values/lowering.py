"""Lowers tree-sitter's expressions and types to `Expr`."""

from collections.abc import Callable
from functools import cache
from sys import intern
from typing import TYPE_CHECKING, Any, ClassVar

from wavescope.values.ir import NOTHING, Expr

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_CASTS = frozenset({"static_cast", "reinterpret_cast", "const_cast"})
_NAMES = (
    *("identifier", "type_identifier", "namespace_identifier", "field_identifier", "primitive_type"),
    *("sized_type_specifier", "this", "placeholder_type_specifier"),
)
_OPERATOR_WORDS = {
    "and": "&&",
    "or": "||",
    "not": "!",
    "not_eq": "!=",
    "bitand": "&",
    "bitor": "|",
    "xor": "^",
    "compl": "~",
}
_WRAPPERS = ("parenthesized_expression", "expression_statement", "dependent_type", "dependent_name", "else_clause")


Handler = Callable[[Any, "Node"], Expr]

_ERROR_ID = 0xFFFF


class ExpressionLowering:
    def __init__(self, code: str, language: "Language") -> None:
        self.code = code
        self.assigned: list[str] = []  # names, in the order of their assignments
        self.accumulations = 0
        self._handlers, self._fields = self._tables(language)

    @classmethod
    @cache
    def _tables(cls, language: "Language") -> tuple[dict[int, Handler], dict[str, int]]:
        """Handlers by the number of a node's kind, and the numbers of fields: tree-sitter is slow with names."""
        kinds = {number: language.node_kind_for_id(number) for number in range(language.node_kind_count)}
        handlers = {number: cls.HANDLERS.get(kind or "", cls.other) for number, kind in kinds.items()}
        fields = {language.field_name_for_id(number) or "": number for number in range(1, language.field_count + 1)}
        return handlers | {_ERROR_ID: cls.other}, fields

    def lower(self, node: "Node | None") -> Expr:
        return NOTHING if node is None else self._handlers[node.kind_id](self, node)

    def child(self, node: "Node", name: str) -> "Node | None":
        return node.child_by_field_id(self._fields[name])

    def field(self, node: "Node", name: str) -> Expr:
        child = node.child_by_field_id(self._fields[name])
        return NOTHING if child is None else self._handlers[child.kind_id](self, child)

    def children(self, node: "Node | None") -> list[Expr]:
        lowered = []
        for child in () if node is None else node.named_children:
            lowered.append(self._handlers[child.kind_id](self, child))
        return lowered

    def text(self, node: "Node") -> str:
        return self.code[node.start_byte : node.end_byte]

    def other(self, node: "Node") -> Expr:
        return Expr("other", node.start_byte, node.end_byte, "", self.children(node))

    def _unwrap(self, node: "Node") -> Expr:
        return self.lower(node.named_child(0)) if node.named_child_count == 1 else self.other(node)

    def _name(self, node: "Node") -> Expr:
        start, end = node.start_byte, node.end_byte
        return Expr("name", start, end, intern(self.code[start:end]))  # so that look-ups compare no characters

    def _literal(self, node: "Node") -> Expr:
        start, end = node.start_byte, node.end_byte
        return Expr("literal", start, end, self.code[start:end])

    def _template(self, node: "Node") -> Expr:
        name, arguments = self.field(node, "name").text, self.children(self.child(node, "arguments"))
        return Expr("name", node.start_byte, node.end_byte, name, arguments)

    def _qualified(self, node: "Node") -> Expr:
        start, end, scope = node.start_byte, node.end_byte, None
        current: Node | None = node
        while current and current.type == "qualified_identifier":
            if written := self.child(current, "scope"):
                part = self.lower(written)
                scope = Expr("name", start, part.end, part.text, part.parts if part.kind == "name" else (), scope)
            current = current.children[-1]
        last = self.lower(current)
        return Expr("name", start, end, last.text, last.parts if last.kind == "name" else (), scope)

    def _type(self, node: "Node") -> Expr:
        base, declarator = self.field(node, "type"), self.child(node, "declarator")
        if declarator and "*" in self.text(declarator):
            return Expr("pointer", node.start_byte, node.end_byte, of=base)
        return base

    def _binary(self, node: "Node") -> Expr:
        parts = node.children
        if len(parts) != 3:
            return self.other(node)
        (left, symbol, right), handlers = parts, self._handlers
        operands, operator = (handlers[left.kind_id](self, left), handlers[right.kind_id](self, right)), symbol.type
        return Expr("binary", node.start_byte, node.end_byte, _OPERATOR_WORDS.get(operator, operator), operands)

    def _unary(self, node: "Node") -> Expr:
        parts = node.children
        operator = _OPERATOR_WORDS.get(parts[0].type, parts[0].type)
        return Expr("unary", node.start_byte, node.end_byte, operator, (self.lower(parts[-1]),))

    def _assignment(self, node: "Node") -> Expr:
        parts = node.children
        return self._assign(node, parts[1].type[:-1], self.lower(parts[0]), self.lower(parts[-1]))

    def _update(self, node: "Node") -> Expr:
        one = Expr("literal", node.start_byte, node.end_byte, "1")
        return self._assign(node, "+" if "++" in self.text(node) else "-", self.field(node, "argument"), one)

    def _assign(self, node: "Node", operator: str, target: Expr, value: Expr) -> Expr:
        root = target
        while root.kind in ("field", "index") and root.of:
            root = root.of
        self.assigned.append(root.text)
        reads_target = self.code[target.start : target.end] in self.code[value.start : value.end]
        self.accumulations += bool(operator) or (reads_target and value.kind == "binary")
        return Expr("assign", node.start_byte, node.end_byte, operator, (target, value))

    def _choice(self, node: "Node") -> Expr:
        arms = self.field(node, "consequence"), self.field(node, "alternative")
        return Expr("choice", node.start_byte, node.end_byte, "", arms, self.field(node, "condition"))

    def _field(self, node: "Node") -> Expr:
        parts = node.children
        member = self.lower(parts[-1])
        return Expr("field", node.start_byte, node.end_byte, member.text, member.parts, self.lower(parts[0]))

    def _index(self, node: "Node") -> Expr:
        parts = node.children
        indices = self.children(parts[-1]) or [NOTHING]
        return Expr("index", node.start_byte, node.end_byte, "", indices, self.lower(parts[0]))

    def _list(self, node: "Node") -> Expr:
        return Expr("list", node.start_byte, node.end_byte, "", self.children(node))

    def _call(self, node: "Node") -> Expr:
        parts, start, end = node.children, node.start_byte, node.end_byte
        callee = self.lower(parts[0])
        if len(parts) > 2 and parts[1].type == "kernel_call_syntax":
            return Expr("launch", start, end, "", (self._list(parts[1]), self._list(parts[-1])), callee)
        arguments = self.children(parts[-1])
        if callee.text in _CASTS and callee.parts and arguments:
            return Expr("cast", start, end, "", arguments, callee.parts[0])
        self.accumulations += callee.text.startswith("atomic")
        return Expr("call", start, end, "", arguments, callee)

    def _cast(self, node: "Node") -> Expr:
        return Expr("cast", node.start_byte, node.end_byte, "", (self.field(node, "value"),), self.field(node, "type"))

    def _construction(self, node: "Node") -> Expr:
        return Expr(
            "call", node.start_byte, node.end_byte, "", self.field(node, "value").parts, self.field(node, "type")
        )

    def _sizeof(self, node: "Node") -> Expr:
        return Expr("sizeof", node.start_byte, node.end_byte, "", self.children(node))

    def _asm(self, node: "Node") -> Expr:
        operands = self.child(node, "output_operands")
        outputs = [self.field(operand, "value") for operand in operands.named_children] if operands else []
        return Expr("asm", node.start_byte, node.end_byte, self.text(node), outputs)

    HANDLERS: ClassVar[dict[str, Handler]] = {
        **dict.fromkeys(_NAMES, _name),
        **dict.fromkeys(_WRAPPERS, _unwrap),
        **dict.fromkeys(("number_literal", "true", "false"), _literal),
        **dict.fromkeys(("string_literal", "concatenated_string", "char_literal"), lambda *_: NOTHING),
        **dict.fromkeys(("template_function", "template_type", "template_method"), _template),
        **dict.fromkeys(("unary_expression", "pointer_expression"), _unary),
        **dict.fromkeys(("initializer_list", "argument_list"), _list),
        "qualified_identifier": _qualified,
        "type_descriptor": _type,
        "binary_expression": _binary,
        "assignment_expression": _assignment,
        "update_expression": _update,
        "conditional_expression": _choice,
        "field_expression": _field,
        "subscript_expression": _index,
        "call_expression": _call,
        "cast_expression": _cast,
        "compound_literal_expression": _construction,
        "sizeof_expression": _sizeof,
        "gnu_asm_expression": _asm,
    }
